package dev.lethe.store.db;

import dev.lethe.store.Pause;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One connection, and transactions on it that are retried. Not thread-safe.
 *
 * <p>Work may run several times, and may run again after it has committed: a lost connection or
 * 40003 leaves the outcome unknown. So all work is written to be idempotent.
 */
public final class Database implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Database.class);
  private static final Duration RETRY_BUDGET = Duration.ofSeconds(30);
  private static final long MAX_BACKOFF_MS = 1000;

  /** After a conflict the server is well, and a long transaction may need many tries. */
  private static final long MAX_CONFLICT_BACKOFF_MS = 100;

  private final Connector connector;
  private final @Nullable Dialect forcedDialect;
  private final AtomicLong retries = new AtomicLong();
  private @Nullable Tx session;
  private boolean inTransaction;
  private long connections;

  /**
   * Creates a database that connects on first use.
   *
   * @param forcedDialect null to ask the server
   */
  public Database(Connector connector, @Nullable Dialect forcedDialect) {
    this.connector = connector;
    this.forcedDialect = forcedDialect;
  }

  /** The body of a transaction. */
  public interface Work<T> {
    T run(Tx tx) throws SQLException;
  }

  /** The body of a transaction that returns nothing. */
  public interface Action {
    void run(Tx tx) throws SQLException;
  }

  /** Runs work on one snapshot, without taking the head. */
  public <T> T get(Work<T> work) {
    return transact(false, work);
  }

  /** As {@link #get}. */
  public void run(Action action) {
    transact(false, returningTrue(action));
  }

  /** Runs work in a SERIALIZABLE transaction that holds the head, one at a time. */
  public <T> T getExclusive(Work<T> work) {
    return transact(true, work);
  }

  /** As {@link #getExclusive}. */
  public void runExclusive(Action action) {
    transact(true, returningTrue(action));
  }

  /** Returns how often a transaction was tried again. Any thread may ask. */
  public long retries() {
    return retries.get();
  }

  /** Returns how many connections it has made. A new one may lead to a restored database. */
  public long connections() {
    return connections;
  }

  @Override
  public void close() {
    if (session != null) {
      try {
        session.connection().close();
      } catch (SQLException e) {
        LOG.debug("Closing a broken connection failed", e);
      }
      session = null;
    }
  }

  private static Work<Boolean> returningTrue(Action action) {
    return tx -> {
      action.run(tx);
      return true;
    };
  }

  private <T> T transact(boolean exclusive, Work<T> work) {
    if (inTransaction) {
      throw new IllegalStateException("transactions do not nest");
    }
    long deadline = System.nanoTime() + RETRY_BUDGET.toNanos();
    for (long backoffMs = 4; ; backoffMs = Math.min(2 * backoffMs, MAX_BACKOFF_MS)) {
      try {
        return once(exclusive, work);
      } catch (SQLException e) {
        if ("40001".equals(e.getSQLState())) {
          backoffMs = Math.min(backoffMs, MAX_CONFLICT_BACKOFF_MS);
        } else {
          close();
        }
        if (!isPassing(e) || System.nanoTime() - deadline > 0) {
          throw new DatabaseException(e);
        }
        retries.incrementAndGet();
        LOG.info("Retrying a transaction after {}: {}", e.getSQLState(), e.getMessage());
        Pause.sleep(Duration.ofMillis(ThreadLocalRandom.current().nextLong(backoffMs)));
      }
    }
  }

  private <T> T once(boolean exclusive, Work<T> work) throws SQLException {
    Tx tx = open();
    inTransaction = true;
    boolean committed = false;
    try {
      if (exclusive) {
        // Sent apart: the driver has a batch parsed before it runs, and that can fix the snapshot.
        tx.execute("SET TRANSACTION ISOLATION LEVEL SERIALIZABLE");
        tx.execute(tx.dialect().lockHead());
      } else {
        tx.execute(tx.dialect().snapshot());
      }
      T result = work.run(tx);
      tx.connection().commit();
      committed = true;
      return result;
    } finally {
      inTransaction = false;
      if (!committed) {
        rollBack(tx);
      }
    }
  }

  private void rollBack(Tx tx) {
    try {
      tx.connection().rollback();
    } catch (SQLException e) {
      close();
    }
  }

  private Tx open() throws SQLException {
    if (session == null) {
      Connection connection = connector.connect();
      try {
        Tx tx = new Tx(connection, forcedDialect == null ? Dialect.of(connection) : forcedDialect);
        tx.execute(String.join("; ", tx.dialect().session()));
        connection.setAutoCommit(false);
        session = tx;
        connections++;
      } catch (SQLException e) {
        connection.close();
        throw e;
      }
    }
    return session;
  }

  /**
   * Conflicts (40), lost connections (08, 25P03), a failover (57, 25006) and a full server (53).
   * Not 08004, which is the driver's word for a missing password or a server without TLS.
   */
  private static boolean isPassing(SQLException e) {
    String state = String.valueOf(e.getSQLState());
    return !state.equals("08004")
        && Stream.of("40", "08", "25P03", "57", "25006", "53").anyMatch(state::startsWith);
  }
}
