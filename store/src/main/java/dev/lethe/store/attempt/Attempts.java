package dev.lethe.store.attempt;

import dev.lethe.store.HaltException;
import dev.lethe.store.Head;
import dev.lethe.store.db.Tx;
import dev.lethe.store.keyring.Rekeying;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;

/** The fence. Each start of the job is an attempt, and only the latest may commit. */
public final class Attempts {
  /** Each attempt gets this many generation numbers of its own; see {@code Lifecycle}. */
  private static final long FENCE_STEP = 1_000_000;

  private Attempts() {}

  /**
   * Raises the fence and returns it.
   *
   * @param deployment the same for all restarts of one submitted job
   * @throws HaltException if another deployment has taken over from this one
   */
  public static long begin(Tx tx, UUID deployment) throws SQLException {
    return begin(tx, deployment, 0);
  }

  /** As above, to a fence above {@code floor}. */
  public static long begin(Tx tx, UUID deployment, long floor) throws SQLException {
    Head head = Head.read(tx);
    long current = head.fence();
    long ownLatest =
        tx.number("SELECT max(fence) FROM lethe.attempts WHERE deployment = ?", deployment);
    if (ownLatest != 0 && ownLatest != current) {
      throw new HaltException("a job or a restore that started later has taken over this database");
    }
    // Taken from the clock, so that no fence repeats after a restore has forgotten some.
    long fence = Math.max(Math.max(current, floor) + FENCE_STEP, System.currentTimeMillis() * 1000);
    tx.update("UPDATE lethe.head SET fence = ? WHERE id = 1", fence);
    tx.update(
        "INSERT INTO lethe.attempts (fence, deployment, published, edge) VALUES (?, ?, 0, ?)",
        fence,
        deployment,
        head.nextLeaf());
    disown(tx, current);
    Notices.prune(tx, Long.MAX_VALUE);
    return fence;
  }

  /** Returns, for each attempt, the first of its batches that is not visible. */
  public static Map<Long, Long> published(Tx tx) throws SQLException {
    Map<Long, Long> published = new HashMap<>();
    tx.forEach(
        "SELECT fence, published FROM lethe.attempts",
        row -> published.put(row.getLong(1), row.getLong(2)));
    return published;
  }

  /** Returns the first of an attempt's batches that is not visible. */
  public static long published(Tx tx, long fence) throws SQLException {
    return tx.number("SELECT published FROM lethe.attempts WHERE fence = ?", fence);
  }

  /** Makes an attempt's batches below {@code batch} the visible ones. */
  public static void publish(Tx tx, long fence, long batch) throws SQLException {
    tx.update(
        "UPDATE lethe.attempts SET published = ?, edge = (SELECT next_leaf FROM lethe.head) WHERE fence = ?",
        batch,
        fence);
  }

  /** Has the next rotation cut off any keys that an attempt drew for a commit that did not last. */
  public static void disown(Tx tx, long fence) throws SQLException {
    Rekeying.dirtyEdges(tx, tx.number("SELECT edge FROM lethe.attempts WHERE fence = ?", fence));
  }
}
