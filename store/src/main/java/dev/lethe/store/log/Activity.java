package dev.lethe.store.log;

import dev.lethe.store.Head;
import dev.lethe.store.Progress;
import dev.lethe.store.db.Tx;
import java.sql.SQLException;
import java.util.List;

/**
 * How the log has moved on, for readers that care about erasures and not about writes.
 *
 * @param nextUrgent where the next bundle that may hold a lifecycle entry starts, or {@code
 *     committed} if there is none
 */
public record Activity(long nextUrgent, long committed, long anchored) {
  /** Looks at the log from an index on. */
  public static Activity since(Tx tx, long from) throws SQLException {
    long committed = Head.read(tx).logSize();
    long nextUrgent =
        tx.first(
                "SELECT first_index FROM lethe.log WHERE first_index >= ? AND urgent ORDER BY first_index LIMIT 1",
                row -> row.getLong(1),
                from)
            .orElse(committed);
    return new Activity(nextUrgent, committed, Progress.ANCHORED.read(tx));
  }

  /** Returns the indexes of erasures that are not final, deferred ones too, oldest first. */
  public static List<Long> openErasuresFrom(Tx tx, long oldest, int limit) throws SQLException {
    return tx.list(
        """
        (SELECT entry FROM lethe.open_erasures WHERE entry >= ? ORDER BY entry LIMIT ?)
        UNION ALL
        (SELECT entry FROM lethe.deferrals WHERE entry >= ? ORDER BY entry LIMIT ?)
        ORDER BY entry LIMIT ?""",
        row -> row.getLong(1),
        oldest,
        limit,
        oldest,
        limit,
        limit);
  }

  /** Returns the indexes of erasures, at any stage, from {@code newest} downwards. */
  public static List<Long> erasuresDownFrom(Tx tx, long newest, int limit) throws SQLException {
    return tx.list(
        """
        (SELECT entry FROM lethe.open_erasures WHERE entry <= ? ORDER BY entry DESC LIMIT ?)
        UNION ALL
        (SELECT entry FROM lethe.final_erasures WHERE entry <= ? ORDER BY entry DESC LIMIT ?)
        UNION ALL
        (SELECT entry FROM lethe.deferrals WHERE entry <= ? ORDER BY entry DESC LIMIT ?)
        ORDER BY entry DESC LIMIT ?""",
        row -> row.getLong(1),
        newest,
        limit,
        newest,
        limit,
        newest,
        limit,
        limit);
  }
}
