package dev.lethe.store.subject;

import dev.lethe.core.entry.Entry;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.db.Column;
import dev.lethe.store.db.Tx;
import java.sql.SQLException;
import java.util.stream.Stream;

/**
 * What a subject's keys still reach in the database.
 *
 * @param rows of ciphertext, replaced versions included
 */
public record Footprint(long keys, long rows, long bytes) {
  /** Counts what is left of the keys that an erasure destroys: of ids, groups and notes. */
  public static long keysLeft(Tx tx, long index, Entry.Erased erasure) throws SQLException {
    return tx.number(
        """
        SELECT count(*) FROM (
          SELECT id FROM lethe.keyring WHERE owner = ANY (?::BYTEA[]) AND generation < ?
          UNION
          SELECT k.id FROM lethe.subjects s
          JOIN lethe.keyring k ON k.owner = s.ref AND k.generation < s.generation
          WHERE s.erasure = ?) AS alive""",
        Column.bytes(Ref::bytes)
            .of(Stream.concat(erasure.person().stream(), erasure.notes().stream()).toList()),
        erasure.generation(),
        index);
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
