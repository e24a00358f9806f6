package dev.lethe.store.subject;

import dev.lethe.core.subject.Ref;
import dev.lethe.store.db.Tx;
import java.sql.SQLException;

/**
 * What a subject's keys still reach in the database.
 *
 * @param rows of ciphertext, replaced versions included
 */
public record Footprint(long keys, long rows, long bytes) {
  /** Counts the keys of the generations below the given one, and what lies under them. */
  public static Footprint below(Tx tx, Ref ref, long generation) throws SQLException {
    return tx.first(
            """
            SELECT count(DISTINCT k.id), count(m.leaf), coalesce(sum(octet_length(m.ciphertext)), 0)::INT8
            FROM lethe.keyring k LEFT JOIN lethe.memories m ON m.leaf = k.id
            WHERE k.owner = ? AND k.generation < ?""",
            row -> new Footprint(row.getLong(1), row.getLong(2), row.getLong(3)),
            ref.bytes(),
            generation)
        .orElseThrow();
  }
}
