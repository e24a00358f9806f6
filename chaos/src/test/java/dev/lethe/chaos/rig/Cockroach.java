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
  public void failOver() {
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
      Wait.until("three replicas of every range", () -> isReplicated(port));
    }
  }

  @Override
  public void close() {
    nodes.forEach(Child::close);
  }

  /** A new cluster starts with one copy of each range, and needs three before it loses a node. */
  private boolean isReplicated(int port) {
    String url = "jdbc:postgresql://%s/%s?sslmode=disable".formatted(address(port), name());
    String sql = "SELECT count(*) FROM [SHOW CLUSTER RANGES] WHERE array_length(replicas, 1) < 3";
    try (Connection connection = DriverManager.getConnection(url, user(), password());
        Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(sql)) {
      return row.next() && row.getLong(1) == 0;
    } catch (SQLException notUpYet) {
      return false;
    }
  }

  private static String address(int port) {
    return Loopback.HOST + ":" + port;
  }
}
