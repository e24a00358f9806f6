package dev.lethe.store;

import dev.lethe.core.LetheException;
import dev.lethe.store.db.Tx;
import java.sql.SQLException;
import java.util.Optional;

/** The one row that orders all changes. The schema describes its columns. */
public record Head(
    byte[] pepper,
    String root,
    long nextLeaf,
    long fence,
    long logSize,
    long residue,
    long accounted,
    String signers,
    String condition) {
  public static final String LIVE = "live";
  public static final String RESTORING = "restoring";
  public static final String DESTROYED = "destroyed";

  public static Head read(Tx tx) throws SQLException {
    return find(tx)
        .orElseThrow(() -> new LetheException("this database is not set up; run `lethe migrate`"));
  }

  public static Optional<Head> find(Tx tx) throws SQLException {
    return tx.first(
        """
        SELECT pepper, root, next_leaf, fence, log_size, residue, accounted, signers, condition
        FROM lethe.head WHERE id = 1""",
        row ->
            new Head(
                row.getBytes(1),
                row.getString(2),
                row.getLong(3),
                row.getLong(4),
                row.getLong(5),
                row.getLong(6),
                row.getLong(7),
                row.getString(8),
                row.getString(9)));
  }

  public static void setCondition(Tx tx, String condition) throws SQLException {
    tx.update("UPDATE lethe.head SET condition = ? WHERE id = 1", condition);
  }

  /** Asks for a rotation that covers the log up to this size. */
  public static void setResidue(Tx tx, long size) throws SQLException {
    tx.update("UPDATE lethe.head SET residue = ? WHERE id = 1", size);
  }

  /** Refuses an attempt that a later one has replaced. */
  public Head requireFence(long attempt) {
    if (fence != attempt) {
      throw new LetheException("attempt " + attempt + " is fenced off by attempt " + fence);
    }
    return this;
  }

  /** Refuses an installation that is destroyed, or half restored. */
  public Head requireLive() {
    return switch (condition) {
      case LIVE -> this;
      case RESTORING -> throw HaltException.needsRestore("a restore has not finished");
      default -> throw new HaltException("this installation was destroyed with `lethe destroy`");
    };
  }
}
