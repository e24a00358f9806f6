package dev.lethe.bench;

import dev.lethe.cli.stack.LocalFlink;
import dev.lethe.embedded.KafkaBroker;
import dev.lethe.embedded.Postgres;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;
import org.apache.flink.util.FileUtils;

/** The servers that every contender shares, with the embedded stack's settings. */
final class Lab implements AutoCloseable {
  final Figures figures;
  final int rounds;
  final Path dir;
  final Postgres postgres;
  final KafkaBroker kafka;
  final LocalFlink flink;
  private final double scale;
  private int names;

  Lab(Figures figures, double scale, int rounds) throws Exception {
    this.figures = figures;
    this.scale = scale;
    this.rounds = rounds;
    dir = Files.createTempDirectory("lethe-bench");
    // The stock sink needs prepared transactions. The setting costs the others nothing.
    postgres =
        Postgres.start(dir.resolve("postgres"), 0, Map.of("max_prepared_transactions", "64"));
    kafka = KafkaBroker.start(dir.resolve("kafka"), 0);
    flink = new LocalFlink(dir.resolve("flink"), 0, Map.of());
  }

  int scaled(int size) {
    return (int) Math.max(1, size * scale);
  }

  String freshName() {
    return "run" + ++names;
  }

  Connection connect(String url) throws SQLException {
    return DriverManager.getConnection(url, postgres.user(), postgres.password());
  }

  void execute(String url, String sql) throws SQLException {
    try (Connection connection = connect(url);
        Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  long number(String url, String sql) throws SQLException {
    try (Connection connection = connect(url);
        Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(sql)) {
      return row.next() ? row.getLong(1) : 0;
    }
  }

  /** Drops a database, so that no contender pays for an earlier one's dirty pages. */
  void drop(String name) throws SQLException {
    execute(postgres.jdbcUrl(), "DROP DATABASE " + name + " WITH (FORCE)");
  }

  /** Brings the servers to the same quiet state before each measurement. */
  void settle() throws SQLException {
    execute(postgres.jdbcUrl(), "CHECKPOINT");
    System.gc();
  }

  /** Waits for a condition, unless the running job fails first. */
  void await(Callable<Boolean> condition) throws Exception {
    long deadline = System.nanoTime() + Duration.ofMinutes(10).toNanos();
    while (!condition.call()) {
      flink.checkJob();
      if (System.nanoTime() - deadline > 0) {
        throw new TimeoutException("a contender did not finish in ten minutes");
      }
      Thread.sleep(20);
    }
  }

  /** Fails the benchmark if a contender did not do all the work that it was timed for. */
  static void expect(long expected, long actual, String what) {
    if (expected != actual) {
      throw new IllegalStateException("expected " + expected + " " + what + ", found " + actual);
    }
  }

  @Override
  public void close() throws IOException {
    flink.close();
    kafka.close();
    postgres.close();
    FileUtils.deleteDirectory(dir.toFile());
  }
}
