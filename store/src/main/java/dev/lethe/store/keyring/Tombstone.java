package dev.lethe.store.keyring;

import dev.lethe.core.subject.Lifecycle;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.db.Column;
import dev.lethe.store.db.Tx;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The lasting record of a subject who was ever erased.
 *
 * @param erasure the log index of their latest erasure
 */
public record Tombstone(Ref ref, Lifecycle lifecycle, long erasure) {
  private static final String INSERT =
      """
      INSERT INTO lethe.subjects (ref, generation, erased, received_ms, sent_ms, erasure)
      SELECT * FROM unnest(?::BYTEA[], ?::INT8[], ?::BOOL[], ?::INT8[], ?::INT8[], ?::INT8[])
      """;

  public static Map<Ref, Tombstone> read(Tx tx, Collection<Ref> refs) throws SQLException {
    Map<Ref, Tombstone> found = new HashMap<>();
    tx.listAll(
            """
            SELECT ref, generation, erased, received_ms, sent_ms, erasure
            FROM lethe.subjects WHERE ref = ANY (?::BYTEA[])""",
            row ->
                new Tombstone(
                    Ref.of(row.getBytes(1)),
                    new Lifecycle(
                        row.getLong(2), row.getBoolean(3), row.getLong(4), row.getLong(5)),
                    row.getLong(6)),
            refs,
            Column.bytes(Ref::bytes))
        .forEach(tombstone -> found.put(tombstone.ref, tombstone));
    return found;
  }

  /** Returns a subject's lifecycle, given the tombstones that were found. */
  public static Lifecycle lifecycle(Map<Ref, Tombstone> found, Ref ref) {
    Tombstone tombstone = found.get(ref);
    return tombstone == null ? Lifecycle.NEW : tombstone.lifecycle;
  }

  /** Writes tombstones, some of which replace a stored one. */
  public static void write(Tx tx, List<Tombstone> tombstones, Set<Ref> stored) throws SQLException {
    tx.upsertAll(
        INSERT,
        INSERT
            + """
        ON CONFLICT (ref) DO UPDATE SET generation = excluded.generation, erased = excluded.erased,
          received_ms = excluded.received_ms, sent_ms = excluded.sent_ms, erasure = excluded.erasure""",
        t -> !stored.contains(t.ref),
        tombstones,
        Column.bytes(t -> t.ref.bytes()),
        Column.int8(t -> t.lifecycle.generation()),
        Column.bool(t -> t.lifecycle.erased()),
        Column.int8(t -> t.lifecycle.receivedAtMs()),
        Column.int8(t -> t.lifecycle.sentAtMs()),
        Column.int8(Tombstone::erasure));
  }
}
