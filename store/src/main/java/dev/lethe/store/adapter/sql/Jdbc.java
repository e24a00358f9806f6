package dev.lethe.store.adapter.sql;

import dev.lethe.store.adapter.AdapterException;
import dev.lethe.store.adapter.Settings;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.ServiceLoader;
import java.util.function.Supplier;

/** Runs one transaction on a connection of its own, and keeps the driver's messages to itself. */
final class Jdbc {
  interface Work<T> {
    T run(Connection connection) throws SQLException;
  }

  private static final Map<String, String> MEANINGS =
      Map.ofEntries(
          Map.entry("08001", "cannot connect"),
          Map.entry("08006", "the connection was lost"),
          Map.entry("23503", "another table refers to the rows; erase it too, or cascade"),
          Map.entry("28P01", "wrong user or password"),
          Map.entry("3D000", "no such database"),
          Map.entry("40001", "a concurrent change; try again"),
          Map.entry("42501", "a privilege is missing, or row-level security hides rows"),
          Map.entry("42703", "no such column"),
          Map.entry("42883", "a path is set on a column that is not JSON"),
          Map.entry("42P01", "no such table"),
          Map.entry("57014", "the statement ran out of time"));

  private final String url;
  private final Driver driver;
  private final Optional<String> user;
  private final Supplier<String> password;
  private final int timeoutSeconds;

  Jdbc(Settings settings) {
    url = settings.required("url");
    // DriverManager would miss a driver in the job's jar.
    driver =
        ServiceLoader.load(Driver.class, Jdbc.class.getClassLoader()).stream()
            .map(ServiceLoader.Provider::get)
            .filter(candidate -> accepts(candidate, url))
            .findFirst()
            .orElseThrow(() -> settings.wrong("url", "suits no JDBC driver on the class path"));
    user = settings.optional("user");
    password = settings.password();
    timeoutSeconds = (int) Math.min(settings.timeout().toSeconds() + 1, Integer.MAX_VALUE / 2000);
  }

  /** Commits if the work returns. A failure's message names {@code table}. */
  <T> T transaction(String table, Work<T> work) {
    Properties properties = new Properties();
    user.ifPresent(name -> properties.setProperty("user", name));
    properties.setProperty("password", password.get());
    boolean postgres = url.startsWith("jdbc:postgresql:");
    if (postgres) {
      properties.setProperty("ApplicationName", "lethe");
      // An interrupt does not end a read, and a statement's own limit needs a living server.
      properties.setProperty("socketTimeout", Integer.toString(2 * timeoutSeconds));
    }
    try (Connection connection = driver.connect(url, properties)) {
      connection.setAutoCommit(false);
      if (connection
          .getMetaData()
          .supportsTransactionIsolationLevel(Connection.TRANSACTION_REPEATABLE_READ)) {
        connection.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
      }
      try {
        if (postgres) {
          // Rows that a policy hides then cause an error, where they would have counted as none.
          try (PreparedStatement set = prepare(connection, "SET LOCAL row_security = off")) {
            set.execute();
          }
        }
        T result = work.run(connection);
        connection.commit();
        return result;
      } catch (SQLException | RuntimeException e) {
        // Some drivers commit on close.
        if (!connection.isClosed()) {
          connection.rollback();
        }
        throw e;
      }
    } catch (SQLException e) {
      String state = String.valueOf(e.getSQLState());
      throw new AdapterException(
          "table %s: %s (SQLSTATE %s)"
              .formatted(table, MEANINGS.getOrDefault(state, "the database failed"), state));
    }
  }

  PreparedStatement prepare(Connection connection, String sql) throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    statement.setQueryTimeout(timeoutSeconds);
    statement.setFetchSize(10_000);
    return statement;
  }

  private static boolean accepts(Driver driver, String url) {
    try {
      return driver.acceptsURL(url);
    } catch (SQLException malformed) {
      return false;
    }
  }
}
