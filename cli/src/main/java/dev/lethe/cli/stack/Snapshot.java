package dev.lethe.cli.stack;

import dev.lethe.store.db.Connector;
import dev.lethe.store.db.Database;
import dev.lethe.store.db.Schema;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.TreeMap;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyManager;

/** A logical backup of Lethe's tables on PostgreSQL, held in memory. The demo attacks one. */
public record Snapshot(Map<String, byte[]> tables) {
  public static Snapshot take(Connector database) throws SQLException, IOException {
    try (Connection connection = database.connect();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
      Map<String, byte[]> tables = new TreeMap<>();
      try (ResultSet names =
          statement.executeQuery(
              "SELECT tablename FROM pg_tables WHERE schemaname = 'lethe' AND tablename <> 'migrations'")) {
        while (names.next()) {
          ByteArrayOutputStream rows = new ByteArrayOutputStream();
          copier(connection).copyOut("COPY lethe." + names.getString(1) + " TO STDOUT", rows);
          tables.put(names.getString(1), rows.toByteArray());
        }
      }
      return new Snapshot(tables);
    }
  }

  /** Replaces the tables of a database with these. */
  public void restoreInto(Connector database) throws SQLException, IOException {
    try (Database db = new Database(database, null)) {
      Schema.migrate(db, database);
    }
    try (Connection connection = database.connect();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(false);
      for (Map.Entry<String, byte[]> table : tables.entrySet()) {
        statement.execute("TRUNCATE lethe." + table.getKey());
        copier(connection)
            .copyIn(
                "COPY lethe." + table.getKey() + " FROM STDIN",
                new ByteArrayInputStream(table.getValue()));
      }
      connection.commit();
    }
  }

  private static CopyManager copier(Connection connection) throws SQLException {
    return connection.unwrap(PGConnection.class).getCopyAPI();
  }
}
