package dev.lethe.store.subject;

import static java.util.Objects.requireNonNull;

import dev.lethe.core.subject.MemoryRow;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.Ref;
import dev.lethe.core.subject.SubjectKey;
import dev.lethe.store.db.Column;
import dev.lethe.store.db.Tx;
import dev.lethe.store.keyring.Kept;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** The SQL on the encrypted rows under a key. */
public final class Rows {
  /** The condition that a row {@code m} of the memories is visible. */
  public static final String PUBLISHED =
      "m.batch < (SELECT a.published FROM lethe.attempts a WHERE a.fence = m.fence)";

  private Rows() {}

  /** A subject's writes from one batch on. */
  public record Since(Owner owner, long fence, long batch) {}

  /** Counts the memories of those owners who have a key, without opening any. */
  static Map<Owner, Long> counts(Tx tx, Collection<Owner> owners) throws SQLException {
    Map<Owner, Long> counts = new HashMap<>();
    tx.forAll(
        """
        SELECT s.ref, s.generation, (
          SELECT count(DISTINCT m.digest) FROM lethe.memories m WHERE m.leaf = k.id AND %s)
        FROM unnest(?::BYTEA[], ?::INT8[]) AS s (ref, generation)
        CROSS JOIN LATERAL (
          SELECT id FROM lethe.keyring WHERE owner = s.ref AND generation = s.generation OFFSET 0) AS k"""
            .formatted(PUBLISHED),
        row -> counts.put(new Owner(Ref.of(row.getBytes(1)), row.getLong(2)), row.getLong(3)),
        owners,
        Column.bytes(owner -> owner.ref().bytes()),
        Column.int8(Owner::generation));
    return counts;
  }

  /** Visits the digests of published writes. */
  public static void digests(Tx tx, Collection<Since> gaps, BiConsumer<Ref, UUID> visitor)
      throws SQLException {
    // OFFSET 0 keeps each subquery a lookup for one subject, whatever the statistics say.
    tx.forEach(
        """
        SELECT s.ref, m.digest
        FROM unnest(?::BYTEA[], ?::INT8[], ?::INT8[], ?::INT8[]) AS s (ref, generation, fence, batch)
        CROSS JOIN LATERAL (
          SELECT id FROM lethe.keyring WHERE owner = s.ref AND generation = s.generation OFFSET 0) AS k
        CROSS JOIN LATERAL (
          SELECT m.digest FROM lethe.memories m
          WHERE m.leaf = k.id AND (m.fence, m.batch) >= (s.fence, s.batch) AND %s OFFSET 0) AS m"""
            .formatted(PUBLISHED),
        row -> visitor.accept(Ref.of(row.getBytes(1)), row.getObject(2, UUID.class)),
        Column.<Since>bytes(k -> k.owner.ref().bytes()).of(gaps),
        Column.<Since>int8(k -> k.owner.generation()).of(gaps),
        Column.int8(Since::fence).of(gaps),
        Column.int8(Since::batch).of(gaps));
  }

  /** Visits every published version under these keys from one batch on. */
  static void forEach(
      Tx tx, Collection<Long> leaves, long fence, long batch, Consumer<MemoryRow> visitor)
      throws SQLException {
    tx.forAll(
        """
        SELECT m.* FROM unnest(?::INT8[]) AS k (leaf) CROSS JOIN LATERAL (
          SELECT m.digest, m.fence, m.batch, m.serial, m.time_ms, m.ciphertext, m.leaf
          FROM lethe.memories m
          WHERE m.leaf = k.leaf AND (m.fence, m.batch) >= (?, ?) AND %s OFFSET 0) AS m"""
            .formatted(PUBLISHED),
        r -> visitor.accept(row(r.getLong(7), r, r.getBytes(6))),
        leaves,
        Column.int8(),
        all -> fence,
        all -> batch);
  }

  /** Visits every published version under these keys, which meanwhile open the inherited ones. */
  public static void forEach(
      Tx tx, List<SubjectKey> keys, BiConsumer<SubjectKey, MemoryRow> visitor) throws SQLException {
    Map<Long, SubjectKey> byLeaf = Kept.inherit(tx, keys);
    forEachIn(
        tx, byLeaf.keySet(), row -> visitor.accept(requireNonNull(byLeaf.get(row.leaf())), row));
    // A commit holds all its keys to the end, and would hold a key for each of their rows too.
    keys.forEach(SubjectKey::disinherit);
  }

  /** Visits every published version in these leaves. */
  public static void forEachIn(Tx tx, Collection<Long> leaves, Consumer<MemoryRow> visitor)
      throws SQLException {
    tx.forAll(
        """
        SELECT m.digest, m.fence, m.batch, m.serial, m.time_ms, m.ciphertext, m.leaf
        FROM lethe.memories m WHERE m.leaf = ANY (?::INT8[]) AND %s"""
            .formatted(PUBLISHED),
        r -> visitor.accept(row(r.getLong(7), r, r.getBytes(6))),
        leaves,
        Column.int8());
  }

  /** Returns the published versions that were written last. */
  public static List<MemoryRow> newest(Tx tx, long leaf, int limit) throws SQLException {
    return select(
        tx, leaf, "ORDER BY m.fence DESC, m.batch DESC, m.serial DESC LIMIT ?", leaf, limit);
  }

  /** Returns one version, if it is published and still there. */
  public static Optional<MemoryRow> find(Tx tx, long leaf, long fence, long batch, long serial)
      throws SQLException {
    return select(
            tx,
            leaf,
            "AND m.fence = ? AND m.batch = ? AND m.serial = ?",
            leaf,
            fence,
            batch,
            serial)
        .stream()
        .findFirst();
  }

  private static List<MemoryRow> select(Tx tx, long leaf, String clause, Object... arguments)
      throws SQLException {
    return tx.list(
        """
        SELECT m.digest, m.fence, m.batch, m.serial, m.time_ms, m.ciphertext FROM lethe.memories m
        WHERE m.leaf = ? AND %s %s"""
            .formatted(PUBLISHED, clause),
        r -> row(leaf, r, r.getBytes(6)),
        arguments);
  }

  /** Returns every published version, without its ciphertext. */
  static List<MemoryRow> labels(Tx tx, Collection<Long> leaves) throws SQLException {
    return tx.listAll(
        """
        SELECT m.digest, m.fence, m.batch, m.serial, m.time_ms, m.leaf FROM lethe.memories m
        WHERE m.leaf = ANY (?::INT8[]) AND %s"""
            .formatted(PUBLISHED),
        r -> row(r.getLong(6), r, new byte[0]),
        leaves,
        Column.int8());
  }

  /** Deletes single versions. */
  public static void delete(Tx tx, List<MemoryRow> rows) throws SQLException {
    tx.updateAll(
        tx.dialect()
            .delete(
                "memories",
                "leaf, fence, batch, serial",
                "?::INT8[], ?::INT8[], ?::INT8[], ?::INT8[]"),
        rows,
        Column.int8(MemoryRow::leaf),
        Column.int8(MemoryRow::fence),
        Column.int8(MemoryRow::batch),
        Column.int8(MemoryRow::serial));
  }

  /** Returns the versions under these keys that a later one has replaced, without ciphertext. */
  public static List<MemoryRow> replaced(Tx tx, Collection<Long> leaves) throws SQLException {
    return tx.listAll(
        """
        SELECT digest, fence, batch, serial, time_ms, leaf FROM (
          SELECT digest, fence, batch, serial, time_ms, leaf, row_number() OVER (
            PARTITION BY leaf, digest ORDER BY time_ms DESC, fence DESC, batch DESC, serial DESC) AS age
          FROM lethe.memories m WHERE leaf = ANY (?::INT8[]) AND %s) AS versions
        WHERE age > 1"""
            .formatted(PUBLISHED),
        r -> row(r.getLong(6), r, new byte[0]),
        leaves,
        Column.int8());
  }

  static MemoryRow later(MemoryRow one, MemoryRow other) {
    return MemoryRow.AGE.compare(one, other) > 0 ? one : other;
  }

  private static MemoryRow row(long leaf, ResultSet r, byte[] ciphertext) throws SQLException {
    return new MemoryRow(
        leaf,
        r.getObject(1, UUID.class),
        r.getLong(2),
        r.getLong(3),
        r.getLong(4),
        r.getLong(5),
        ciphertext);
  }
}
