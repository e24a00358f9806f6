package dev.lethe.embedded;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class PostgresTest {
  private static final String FILL = "CREATE TABLE kept AS SELECT 'still here' AS note";
  private static final String READ = "SELECT note FROM kept";

  @TempDir Path temp;
  private Path dir;

  @BeforeEach
  void choosePathWithSpaces() {
    dir = temp.resolve("my data");
  }

  @Test
  void newServerIsDurablePrivateAndQuiet() throws Exception {
    try (Postgres db = Postgres.start(dir, 0, Map.of("work_mem", "7MB"))) {
      assertThat(sql(db, "SHOW server_version")).startsWith("17.");
      assertThat(sql(db, "SHOW fsync")).isEqualTo("on");
      assertThat(sql(db, "SHOW synchronous_commit")).isEqualTo("on");
      assertThat(sql(db, "SHOW listen_addresses")).isEqualTo("127.0.0.1");
      assertThat(sql(db, "SHOW unix_socket_directories")).isEmpty();
      assertThat(sql(db, "SHOW work_mem")).isEqualTo("7MB");
      assertThat(sql(db.createDatabase("other"), db.password(), "SELECT current_database()"))
          .isEqualTo("other");
      assertThatThrownBy(() -> sql(db.jdbcUrl(), "wrong", "SELECT 1"))
          .hasMessageContaining("password authentication failed");
      assertThatThrownBy(() -> sql(db, "SELECT 'alice@example.com'::int"))
          .hasMessageContaining("alice");
      assertThatThrownBy(() -> Postgres.start(dir, 0)).hasMessageContaining("in use");
    }
    assertThat(Files.readString(dir.resolve("postgres.log")))
        .contains("database system is shut down")
        .doesNotContain("alice");
    assertThat(Files.getPosixFilePermissions(dir.resolve("password")))
        .isEqualTo(PosixFilePermissions.fromString("rw-------"));
  }

  @Test
  void failedStartNamesItsCauseAndTheNextOneWorks() throws Exception {
    try (ServerSocket taken = Loopback.bind(0)) {
      assertThatThrownBy(() -> Postgres.start(dir, taken.getLocalPort()))
          .hasMessageContaining("cannot listen on 127.0.0.1:" + taken.getLocalPort());
    }
    assertThatThrownBy(() -> Postgres.start(dir, 0, Map.of("no_such_setting", "1")))
        .hasMessageContaining("no_such_setting");
    try (Postgres db = Postgres.start(dir, 0)) {
      assertThat(sql(db, "SELECT 1")).isEqualTo("1");
    }
  }

  @Test
  void afterTheJvmIsKilledTheServerLeftBehindIsReplaced() throws Exception {
    ProcessHandle orphan;
    try (OtherJvm jvm = new OtherJvm("postgres", dir)) {
      String url = jvm.started();
      sql(url, Files.readString(dir.resolve("password")), FILL);
      orphan = jvm.handle().children().findFirst().orElseThrow();
      assertThatThrownBy(() -> Postgres.start(dir, 0)).hasMessageContaining("in use");
    }
    assertThat(orphan.info().command()).isPresent();
    try (Postgres db = Postgres.start(dir, 0)) {
      assertThat(orphan.info().command()).isEmpty();
      assertThat(sql(db, READ)).isEqualTo("still here");
    }
  }

  @Test
  void afterTheServerIsKilledCommittedRowsAreRecovered() throws Exception {
    try (OtherJvm jvm = new OtherJvm("postgres", dir)) {
      String url = jvm.started();
      sql(url, Files.readString(dir.resolve("password")), FILL);
      jvm.handle().children().forEach(ProcessHandle::destroyForcibly);
    }
    try (Postgres db = Postgres.start(dir, 0)) {
      assertThat(sql(db, READ)).isEqualTo("still here");
      assertThat(Files.readString(dir.resolve("postgres.log"))).contains("automatic recovery");
    }
  }

  @Test
  void copyOfARunningFolderStartsAndLeavesTheOriginalAlone() throws Exception {
    // Autovacuum would make and remove files under the copying.
    try (Postgres original = Postgres.start(dir, 0, Map.of("autovacuum", "off"))) {
      sql(original, FILL);
      Path copy = temp.resolve("a copy");
      try (Stream<Path> tree = Files.walk(dir)) {
        for (Path path : tree.toList()) {
          Path target = Files.copy(path, copy.resolve(dir.relativize(path)));
          Files.setPosixFilePermissions(target, PosixFilePermissions.fromString("rwxrwxrwx"));
        }
      }
      try (Postgres db = Postgres.start(copy, 0)) {
        assertThat(sql(db, READ)).isEqualTo("still here");
      }
      assertThat(sql(original, READ)).isEqualTo("still here");
    }
  }

  @Test
  void afterAKillDuringInitdbTheNextStartWorks() throws Exception {
    killMidway("postgres", "data.draft/global/pg_control");
    assertThat(dir.resolve("data")).doesNotExist();
    try (Postgres db = Postgres.start(dir, 0)) {
      assertThat(sql(db, "SELECT 1")).isEqualTo("1");
    }
  }

  @Test
  void afterAKillDuringUnpackingTwoRacingStartsShareOneWholeCopy() throws Exception {
    killMidway("unpack", "postgres.draft/share");
    try (OtherJvm jvm = new OtherJvm("unpack", dir)) {
      Path bin = PostgresBinaries.binDir(dir);
      assertThat(jvm.started()).isEqualTo(bin.toString());
      assertThat(contents(bin.getParent()))
          .isEqualTo(contents(PostgresBinaries.binDir().getParent()));
    }
  }

  private static List<String> contents(Path home) throws IOException {
    try (Stream<Path> tree = Files.walk(home)) {
      return tree.filter(Files::isRegularFile)
          .map(file -> home.relativize(file) + " " + file.toFile().length())
          .sorted()
          .toList();
    }
  }

  /** Kills a start while a file of its draft exists. If too late, it tries in another folder. */
  private void killMidway(String what, String draftFile) throws IOException {
    for (int tries = 0; !Files.exists(dir.resolve(draftFile)); tries++) {
      assertThat(tries).as("starts that ended without %s", draftFile).isLessThan(5);
      dir = temp.resolve("my data " + tries);
      try (OtherJvm jvm = new OtherJvm(what, dir)) {
        await()
            .pollInterval(Duration.ofMillis(5))
            .atMost(Duration.ofMinutes(1))
            .until(() -> Files.exists(dir.resolve(draftFile)) || jvm.hasStarted());
      }
    }
  }

  private static String sql(Postgres db, String sql) throws SQLException {
    return sql(db.jdbcUrl(), db.password(), sql);
  }

  private static String sql(String url, String password, String sql) throws SQLException {
    try (Connection connection = DriverManager.getConnection(url, "lethe", password);
        Statement statement = connection.createStatement()) {
      if (!statement.execute(sql)) {
        return "";
      }
      ResultSet rows = statement.getResultSet();
      rows.next();
      return rows.getString(1);
    }
  }
}
