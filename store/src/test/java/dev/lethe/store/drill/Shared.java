package dev.lethe.store.drill;

import dev.lethe.embedded.KafkaBroker;
import dev.lethe.embedded.Postgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import org.apache.kafka.common.utils.Utils;

/** One PostgreSQL and one broker for all drills in this JVM. */
final class Shared {
  static final Path ROOT = folder();
  static final Postgres POSTGRES =
      Postgres.start(ROOT.resolve("postgres"), 0, Map.of("fsync", "off"));
  static final KafkaBroker KAFKA =
      KafkaBroker.start(ROOT.resolve("kafka"), 0, Map.of("log.flush.interval.messages", "1000000"));

  static {
    Runtime.getRuntime().addShutdownHook(new Thread(Shared::stop));
  }

  private Shared() {}

  /** Copies a database, ending its sessions first. Those who had one connect again. */
  static void copy(String from, String to) {
    try (Connection connection = connect("postgres");
        Statement statement = connection.createStatement()) {
      statement.execute(
          "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '" + from + "'");
      statement.execute("CREATE DATABASE " + to + " TEMPLATE " + from);
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  static Connection connect(String database) throws SQLException {
    return connect(database, POSTGRES.user(), POSTGRES.password());
  }

  static Connection connect(String database, String user, String password) throws SQLException {
    return DriverManager.getConnection(
        "jdbc:postgresql://127.0.0.1:" + POSTGRES.port() + "/" + database, user, password);
  }

  private static Path folder() {
    try {
      return Files.createTempDirectory("lethe-drill");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void stop() {
    POSTGRES.close();
    KAFKA.close();
    try {
      Utils.delete(ROOT.toFile());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
