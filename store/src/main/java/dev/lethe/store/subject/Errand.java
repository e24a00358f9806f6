package dev.lethe.store.subject;

import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.db.Column;
import dev.lethe.store.db.Tx;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * An erasure that other stores have yet to confirm.
 *
 * @param notes the refs under whose keys the person's ids and locations are kept until then
 */
public record Errand(long erasure, List<Ref> notes) {
  public List<Owner> keepers() {
    return notes.stream().map(ref -> new Owner(ref, 0)).toList();
  }

  /** Returns the oldest in {@code [from, until)}. */
  public static List<Errand> between(Tx tx, long from, long until, int limit) throws SQLException {
    return tx.list(
        "SELECT erasure, notes FROM lethe.errands WHERE erasure >= ? AND erasure < ?"
            + " ORDER BY erasure LIMIT ?",
        row -> new Errand(row.getLong(1), Ref.split(row.getBytes(2))),
        from,
        until,
        limit);
  }

  /** Returns those of the erasures that still have an errand. */
  public static Set<Long> open(Tx tx, Collection<Long> erasures) throws SQLException {
    return Set.copyOf(
        tx.listAll(
            "SELECT erasure FROM lethe.errands WHERE erasure = ANY (?::INT8[])",
            row -> row.getLong(1),
            erasures,
            Column.int8()));
  }

  static void insert(Tx tx, Collection<Errand> errands) throws SQLException {
    tx.updateAll(
        """
        INSERT INTO lethe.errands (erasure, notes)
        SELECT * FROM unnest(?::INT8[], ?::BYTEA[]) ON CONFLICT DO NOTHING""",
        errands,
        Column.int8(Errand::erasure),
        Column.bytes(errand -> Ref.join(errand.notes)));
  }

  /** Ends errands, and has their erasures wait for a rotation that covers the confirmation. */
  static void close(Tx tx, Map<Long, Entry.Confirmed> confirmations) throws SQLException {
    List<Long> erasures = confirmations.values().stream().map(Entry.Confirmed::erasure).toList();
    tx.updateAll(
        "DELETE FROM lethe.errands WHERE erasure = ANY (?::INT8[])", erasures, Column.int8());
    tx.updateAll(
        "DELETE FROM lethe.visits WHERE erasure = ANY (?::INT8[])", erasures, Column.int8());
    tx.updateEach(
        "UPDATE lethe.open_erasures SET ready = ?, confirmation = ? WHERE entry = ?",
        confirmations.entrySet().stream()
            .map(
                c ->
                    new Object[] {c.getKey(), Entries.encode(c.getValue()), c.getValue().erasure()})
            .toList());
  }
}
