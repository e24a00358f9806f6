package dev.lethe.cli.importing;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.SQLException;
import org.apache.flink.connector.jdbc.datasource.connections.JdbcConnectionProvider;
import org.apache.flink.util.IOUtils;
import org.jspecify.annotations.Nullable;

/**
 * Flink starts a task's next fetcher thread while the last one is still closing its connection.
 * With the connector's own provider they share that connection, and the job fails at random.
 */
final class ConnectionPerThread implements JdbcConnectionProvider {
  private static final long serialVersionUID = 1L;
  private static final ThreadLocal<@Nullable Connection> OPEN = new ThreadLocal<>();

  private final Source source;

  ConnectionPerThread(Source source) {
    this.source = source;
  }

  @Override
  public @Nullable Connection getConnection() {
    return OPEN.get();
  }

  @Override
  public boolean isConnectionValid() throws SQLException {
    Connection connection = OPEN.get();
    return connection != null && !connection.isClosed();
  }

  @Override
  public Connection getOrEstablishConnection() throws SQLException {
    if (!isConnectionValid()) {
      OPEN.set(source.connect());
    }
    return requireNonNull(OPEN.get());
  }

  @Override
  public Connection reestablishConnection() throws SQLException {
    closeConnection();
    return getOrEstablishConnection();
  }

  @Override
  public void closeConnection() {
    IOUtils.closeQuietly(OPEN.get());
    OPEN.remove();
  }
}
