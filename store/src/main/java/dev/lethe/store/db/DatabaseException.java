package dev.lethe.store.db;

import dev.lethe.core.LetheException;
import java.sql.SQLException;

/** The database refused a statement, or stayed out of reach through all retries. */
public final class DatabaseException extends LetheException {
  private static final long serialVersionUID = 1L;

  DatabaseException(SQLException cause) {
    super("database error " + cause.getSQLState() + ": " + cause.getMessage(), cause);
  }

  /** Says whether the user lacked a right. */
  public boolean isDenied() {
    return getCause() instanceof SQLException cause && "42501".equals(cause.getSQLState());
  }
}
