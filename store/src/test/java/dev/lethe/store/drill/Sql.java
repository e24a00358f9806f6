package dev.lethe.store.drill;

import dev.lethe.embedded.Postgres;
import dev.lethe.store.db.Connector;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;

/** Runs statements one by one, outside any transaction. */
public final class Sql {
  private Sql() {}

  /** Logs in to one of a server's databases as its superuser. */
  public static void execute(Postgres server, String url, String... statements) {
    execute(() -> DriverManager.getConnection(url, server.user(), server.password()), statements);
  }

  static void execute(Connector database, String... statements) {
    try (Connection connection = database.connect();
        Statement statement = connection.createStatement()) {
      for (String sql : statements) {
        statement.execute(sql);
      }
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }
}
