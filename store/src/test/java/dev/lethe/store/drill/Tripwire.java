package dev.lethe.store.drill;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Optional;
import java.util.Set;
import org.postgresql.PGConnection;

/** Counts the calls that change a database, a vault or an object store, and fails one of them. */
public final class Tripwire {
  private static final Set<String> CHANGES =
      Set.of("create", "destroy", "put", "claim", "createAll", "putAll", "replace");

  /** How the call fails. */
  public enum Fault {
    CRASH_BEFORE,
    CRASH_AFTER,
    /** A commit takes effect, and the process, which lives on, does not hear of it. */
    COMMIT_UNANSWERED
  }

  /** The end of the process. Nothing in Lethe catches it. */
  public static final class Crash extends Error {
    private static final long serialVersionUID = 1L;
  }

  private Fault fault;
  private int remaining;
  private String hit;
  private long statements;

  /**
   * Runs work with its n-th change failing, and returns that call's name unless there are fewer.
   */
  public Optional<String> during(int n, Fault how, Runnable work) {
    fault = how;
    remaining = n;
    hit = null;
    try {
      work.run();
      return Optional.ofNullable(hit);
    } catch (Crash crash) {
      return Optional.of(hit);
    } finally {
      remaining = 0;
    }
  }

  /** Returns how many statements have been prepared. */
  public long statements() {
    return statements;
  }

  <T> T wrap(Class<T> type, T target) {
    return type.cast(
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {type},
            (proxy, method, arguments) -> {
              statements += method.getName().equals("prepareStatement") ? 1 : 0;
              boolean trips = remaining > 0 && counts(target, method.getName()) && --remaining == 0;
              if (trips) {
                hit = type.getSimpleName() + "." + method.getName();
                if (fault == Fault.CRASH_BEFORE) {
                  throw new Crash();
                }
              }
              Object result;
              try {
                result = method.invoke(target, arguments);
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
              if (trips) {
                throw fault == Fault.CRASH_AFTER
                    ? new Crash()
                    : new SQLException("connection cut", "08006");
              }
              return result;
            }));
  }

  private boolean counts(Object target, String method) throws SQLException {
    if (!(target instanceof Connection connection)) {
      return fault != Fault.COMMIT_UNANSWERED && CHANGES.contains(method);
    }
    return method.equals("commit") && hasWritten(connection);
  }

  /** Says whether the open transaction has changed anything. Only then does it have an id. */
  public static boolean hasWritten(Connection connection) throws SQLException {
    if (connection.unwrap(PGConnection.class).getParameterStatus("crdb_version") != null) {
      return true; // CockroachDB has no such id, so there every commit counts.
    }
    try (Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery("SELECT pg_current_xact_id_if_assigned()")) {
      return row.next() && row.getString(1) != null;
    }
  }
}
