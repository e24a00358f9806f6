package dev.lethe.chaos.rig;

import dev.lethe.embedded.Loopback;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Three CockroachDB nodes, as its guide to an insecure local cluster starts them. */
final class Cockroach implements Databases {
  private static final int NODES = 3;

  private final List<Integer> ports = new ArrayList<>();
  private final List<Child> nodes = new ArrayList<>();
  private final Path binary;
  private boolean initialised;
  private int used;

  Cockroach(Path binary, Path dir) throws IOException {
    this.binary = binary;
    Files.createDirectories(dir);
    for (int i = 0; i < NODES; i++) {
      ports.add(Loopback.freePort(0));
    }
    String all = ports.stream().map(Cockroach::address).collect(Collectors.joining(","));
    for (int i = 0; i < NODES; i++) {
      nodes.add(
          new Child(
              dir.resolve("node" + i + ".log"),
              List.of(
                  binary.toString(),
                  "start",
                  "--insecure",
                  "--store=path=" + dir.resolve("node" + i) + ",ballast-size=0",
                  "--listen-addr=" + address(ports.get(i)),
                  "--http-addr=" + address(Loopback.freePort(0)),
                  "--max-sql-memory=512MiB",
                  "--join=" + all),
              Map.of("COCKROACH_SKIP_ENABLING_DIAGNOSTIC_REPORTING", "true")));
    }
  }

  @Override
  public int port() {
    return ports.get(used);
  }

  @Override
  public String name() {
    return "defaultdb";
  }

  @Override
  public String user() {
    return "root";
  }

  @Override
  public String password() {
    return "unused";
  }

  @Override
  public void failOver() throws Exception {
    // A new cluster starts with one copy of each range, and must have three before it loses one.
    String lacking =
        "SELECT count(*) FROM crdb_internal.ranges_no_leases WHERE array_length(replicas, 1) < 3";
    Wait.until("three replicas of every range", () -> selectsZero(port(), lacking));
    nodes.get(used).kill();
    used = (used + 1) % NODES;
  }

  @Override
  public void mend() throws Exception {
    for (Child node : nodes) {
      node.revive();
    }
    if (!initialised) {
      String host = "--host=" + address(port());
      Wait.until(
          "cockroach init", () -> Child.succeeds(binary.toString(), "init", "--insecure", host));
      initialised = true;
    }
    for (int port : ports) {
      Wait.until("the node on port " + port, () -> answers(port));
    }
  }

  @Override
  public void close() {
    nodes.forEach(Child::kill);
  }

  private boolean answers(int port) {
    try {
      return selectsZero(port, "SELECT 0");
    } catch (SQLException notYet) {
      return false;
    }
  }

  private boolean selectsZero(int port, String sql) throws SQLException {
    // Since 26.1, crdb_internal has to be asked for.
    String url =
        "jdbc:postgresql://%s/%s?sslmode=disable&options=-c%%20allow_unsafe_internals=true"
            .formatted(address(port), name());
    try (Connection connection = DriverManager.getConnection(url, user(), password());
        Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(sql)) {
      return row.next() && row.getLong(1) == 0;
    }
  }

  private static String address(int port) {
    return Loopback.HOST + ":" + port;
  }
}
