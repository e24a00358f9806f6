package dev.lethe.store.attempt;

import dev.lethe.core.LetheException;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.db.Column;
import dev.lethe.store.db.Tx;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;

/**
 * Tells subject operators what the committer decided about their subjects on someone else's
 * command: an erasure through an alias, or one that a release set off.
 *
 * <p>An operator asks often, but not before each write. So the committer looks for writes that were
 * encrypted in ignorance, and if there is one, the job reads them all again.
 */
public final class Notices {
  /** Before its first question, an operator has no subject at hand and needs no notice. */
  public static final long NOTHING_AT_HAND = Long.MAX_VALUE;

  private Notices() {}

  /**
   * What an operator has learnt.
   *
   * @param heard the log's size at that moment
   */
  public record News(long heard, Set<Ref> subjects) {}

  /** Returns whom the commits since the log had the given size have changed. */
  public static News since(Tx tx, long heard) throws SQLException {
    return new News(
        tx.number("SELECT log_size FROM lethe.head WHERE id = 1"),
        Set.copyOf(
            tx.list(
                "SELECT ref FROM lethe.notices WHERE entry >= ?",
                row -> Ref.of(row.getBytes(1)),
                heard)));
  }

  /** Posts a notice for each subject, before their key is shredded. */
  public static void post(Tx tx, long entry, Collection<Ref> subjects) throws SQLException {
    Map<Ref, Long> leaves = new HashMap<>();
    subjects.forEach(ref -> leaves.put(ref, 0L));
    tx.forAll(
        "SELECT owner, id FROM lethe.keyring WHERE owner = ANY (?::BYTEA[])",
        // Only the oldest key can be one that an operator holds.
        row ->
            leaves.merge(
                Ref.of(row.getBytes(1)), row.getLong(2), (a, b) -> a == 0 ? b : Math.min(a, b)),
        subjects,
        Column.bytes(Ref::bytes));
    tx.updateAll(
        """
        INSERT INTO lethe.notices (entry, ref, leaf)
        SELECT * FROM unnest(?::INT8[], ?::BYTEA[], ?::INT8[])""",
        leaves.entrySet(),
        Column.int8(notice -> entry),
        Column.bytes(notice -> notice.getKey().bytes()),
        Column.int8(Map.Entry::getValue));
  }

  /** Refuses chunks that have a row under a key that was gone by the time of their commit. */
  public static void checkHeeded(Tx tx, long heard, List<UUID> chunks) throws SQLException {
    Set<Long> gone =
        Set.copyOf(
            tx.list(
                "SELECT leaf FROM lethe.notices WHERE entry >= ?", row -> row.getLong(1), heard));
    if (!gone.isEmpty()
        && tx.listAll(
                "SELECT leaves FROM lethe.staged WHERE id = ANY (?::UUID[])",
                row -> Tx.longs(row, 1).stream().anyMatch(gone::contains),
                chunks,
                Column.text(id -> id))
            .contains(true)) {
      throw new LetheException("a write raced an erasure under another id; it will be read again");
    }
  }

  /** Deletes the notices that were posted before the log had the given size. */
  public static void prune(Tx tx, long size) throws SQLException {
    tx.update("DELETE FROM lethe.notices WHERE entry < ?", size);
  }
}
