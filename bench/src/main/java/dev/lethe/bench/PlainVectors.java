package dev.lethe.bench;

import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Subject;
import dev.lethe.embedded.Postgres;
import dev.lethe.store.db.Dialect;
import dev.lethe.store.db.Tx;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/**
 * The baseline for search: pgvector's exact scan of plaintext, on a server that holds it all in
 * memory.
 */
final class PlainVectors implements AutoCloseable {
  /** As pgvector stores a long vector by default, and inline, which is faster. */
  static final List<String> TABLES = List.of("toasted", "inline");

  private static final Map<String, String> SETTINGS =
      Map.of("shared_buffers", "2GB", "fsync", "off", "autovacuum", "off");

  private final Path folder;
  private final Path binDir;
  private Postgres server;
  private Connection connection;

  PlainVectors(Path folder, Path binDir, int dimensions) throws SQLException {
    this.folder = folder;
    this.binDir = binDir;
    server = Postgres.start(folder, 0, SETTINGS, binDir);
    connection = connect(server);
    try {
      execute("CREATE EXTENSION vector");
      for (String table : TABLES) {
        execute(
            "CREATE UNLOGGED TABLE %s (subject TEXT, id TEXT, body TEXT, embedding vector(%d))"
                .formatted(table, dimensions));
      }
      execute("ALTER TABLE inline ALTER embedding SET STORAGE PLAIN");
    } catch (SQLException e) {
      close();
      throw e;
    }
  }

  /** Stores a subject's rows next to each other, which is the best case for a scan. */
  void load(Subject subject, int count, IntFunction<Memory> memories) throws SQLException {
    try (PreparedStatement insert =
        connection.prepareStatement("INSERT INTO inline VALUES (?, ?, ?, ?::REAL[]::vector)")) {
      for (int n = 0; n < count; n++) {
        Memory memory = memories.apply(n);
        insert.setString(1, subject.id());
        insert.setString(2, memory.id());
        insert.setString(3, memory.text());
        insert.setObject(4, memory.vector());
        insert.addBatch();
        if (n % 1000 == 999 || n == count - 1) {
          insert.executeBatch();
        }
      }
    }
  }

  void finishLoading() throws SQLException {
    execute("INSERT INTO toasted SELECT * FROM inline");
    for (String table : TABLES) {
      execute("CREATE INDEX ON %s (subject)".formatted(table));
      execute("VACUUM (FREEZE, ANALYZE) " + table);
    }
  }

  /** Empties the server's buffers, though not the system's page cache. */
  void restart() throws SQLException {
    close();
    server = Postgres.start(folder, 0, SETTINGS, binDir);
    connection = connect(server);
    execute("SELECT '[1]'::vector");
  }

  List<String> search(String table, Subject subject, float[] query) throws SQLException {
    String sql =
        "SELECT id, body FROM %s WHERE subject = ? ORDER BY embedding <=> ?::REAL[]::vector LIMIT 10";
    return new Tx(connection, Dialect.POSTGRESQL)
        .list(sql.formatted(table), row -> row.getString(1), subject.id(), query);
  }

  @Override
  public void close() throws SQLException {
    connection.close();
    server.close();
  }

  private void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  private static Connection connect(Postgres server) throws SQLException {
    // A plan for each query's own values: a generic one would cast the vector for every row.
    String url = server.jdbcUrl() + "?options=-c%20plan_cache_mode=force_custom_plan";
    return DriverManager.getConnection(url, server.user(), server.password());
  }
}
