package dev.lethe.store.subject;

import dev.lethe.core.entry.Entry;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.db.Column;
import dev.lethe.store.db.Tx;
import dev.lethe.store.keyring.Tombstone;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;

/**
 * What a subject's keys still reach in the database.
 *
 * @param rows of ciphertext, replaced versions included
 */
public record Footprint(long keys, long rows, long bytes) {
  /** Counts what is left of the keys that an erasure destroys: of ids, groups and notes. */
  public static long keysLeft(Tx tx, long index, Entry.Erased erasure) throws SQLException {
    List<Ref> refs = new ArrayList<>(erasure.person());
    refs.addAll(erasure.notes());
    List<Owner> firstAlive = new ArrayList<>();
    refs.forEach(ref -> firstAlive.add(new Owner(ref, erasure.generation())));
    // The entry does not name the groups.
    refs.addAll(
        tx.list(
            "SELECT ref FROM lethe.subjects WHERE erasure = ? AND NOT erased",
            row -> Ref.of(row.getBytes(1)),
            index));
    Tombstone.read(tx, refs).values().stream()
        .filter(tombstone -> tombstone.erasure() == index)
        .forEach(t -> firstAlive.add(new Owner(t.ref(), t.lifecycle().generation())));
    return tx.number(
        """
        SELECT count(DISTINCT k.id) FROM unnest(?::BYTEA[], ?::INT8[]) AS s (ref, generation)
        CROSS JOIN LATERAL (
          SELECT id FROM lethe.keyring WHERE owner = s.ref AND generation < s.generation OFFSET 0) AS k""",
        Column.<Owner>bytes(owner -> owner.ref().bytes()).of(firstAlive),
        Column.int8(Owner::generation).of(firstAlive));
  }

  /** Counts what a person has under all of their ids, and what they share with others. */
  public static Footprint of(Tx tx, Ref ref) throws SQLException {
    Person person = Person.of(new Ledger(tx).ties(), ref);
    return tx.first(
            """
            SELECT count(DISTINCT k.id), count(m.leaf), coalesce(sum(octet_length(m.ciphertext)), 0)::INT8
            FROM lethe.keyring k LEFT JOIN lethe.memories m ON m.leaf = k.id
            WHERE k.owner = ANY (?::BYTEA[])""",
            row -> new Footprint(row.getLong(1), row.getLong(2), row.getLong(3)),
            Column.bytes(Ref::bytes).of(person.with(person.groups())))
        .orElseThrow();
  }
}
