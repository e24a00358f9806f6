package dev.lethe.store.drill;

import dev.lethe.embedded.Postgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.Map;

/** The {@code postgres} on PATH, with pgvector created in its default database. */
public final class PgVector implements OtherStore {
  private final Path folder;
  private final Map<String, String> settings;
  private Postgres server;

  private PgVector(Path folder, Map<String, String> settings) {
    this.folder = folder;
    this.settings = settings;
    server = Postgres.start(folder, 0, settings, binDir());
  }

  public static PgVector start(Path folder) {
    return start(folder, Map.of("fsync", "off"));
  }

  /** Starts it with server settings that replace or add to {@link Postgres}'s. */
  public static PgVector start(Path folder, Map<String, String> settings) {
    PgVector started = new PgVector(folder, settings);
    try {
      started.execute("CREATE EXTENSION IF NOT EXISTS vector");
      return started;
    } catch (IllegalStateException e) {
      started.close();
      throw new AssertionError("the postgres in " + binDir() + " has no pgvector", e);
    }
  }

  /** Returns the server, for its URL, user, password and folder. */
  public Postgres postgres() {
    return server;
  }

  public Connection connect() throws SQLException {
    return DriverManager.getConnection(server.jdbcUrl(), server.user(), server.password());
  }

  public void execute(String sql) {
    Sql.execute(this::connect, sql);
  }

  @Override
  public Map<String, String> connection() {
    return Map.of(
        "url", server.jdbcUrl(),
        "user", server.user(),
        "password-file", folder.resolve("password").toString());
  }

  @Override
  public void stop() {
    server.close();
  }

  @Override
  public void restart() {
    server = Postgres.start(folder, server.port(), settings, binDir());
  }

  private static Path binDir() {

    try {
      return Programs.find("postgres").toRealPath().getParent();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
