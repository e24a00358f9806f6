package dev.lethe.store.subject;

import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Subject;
import dev.lethe.core.subject.Lifecycle;
import dev.lethe.core.subject.MemoryRow;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.Ref;
import dev.lethe.core.subject.SubjectKey;
import dev.lethe.store.Head;
import dev.lethe.store.Installation;
import dev.lethe.store.Store;
import dev.lethe.store.commit.Attempts;
import dev.lethe.store.db.Column;
import dev.lethe.store.db.Tx;
import dev.lethe.store.keyring.Keyring;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Reads memories. Every read goes to the database for the key, so none outlives an erasure. */
public final class Memories {
  /** The condition that a row {@code m} of the memories is visible. */
  public static final String PUBLISHED =
      "m.batch < (SELECT a.published FROM lethe.attempts a WHERE a.fence = m.fence)";

  private Memories() {}

  /** Tells one memory from all others. Its versions share it. */
  public record Key(long leaf, UUID digest) {}

  /** A memory's present version, and its time. */
  public record Version(Key key, Memory memory, Instant time) {}

  /** Whether a subject's memories may be read. */
  public enum Access {
    OPEN,
    RESTRICTED,
    ERASED
  }

  /** The keys that a reading used, and how far it got. Only this class looks inside. */
  public record Stamp(List<Long> keys, long fence, long batch) {}

  /**
   * What one look at the database found.
   *
   * @param whole whether these are all the memories. Otherwise they are the ones written since the
   *     stamp, and each replaces the version with its key unless that has a later time
   * @param versions oldest first; none unless the access is open
   */
  public record Reading(Access access, Stamp stamp, boolean whole, List<Version> versions) {}

  /**
   * Reads a subject's memories, or only what a cache of them lacks. It does not ask whether the
   * database is an old copy; see {@link Installation#checkCurrent}.
   *
   * @param since the stamp of the cache's last reading
   */
  public static Reading read(Store store, Subject subject, @Nullable Stamp since) {
    Ref ref = store.pepper().identify(subject).ref();
    return store
        .keyring()
        .read(
            (tx, paths) -> {
              Head head = Head.read(tx).requireLive();
              Lifecycle lifecycle = Tombstone.lifecycle(Tombstone.read(tx, List.of(ref)), ref);
              Owner owner = new Owner(ref, lifecycle.generation());
              try (SubjectKey key = Keyring.fetch(tx, paths, List.of(owner)).get(owner)) {
                Stamp stamp =
                    new Stamp(
                        key == null ? List.of() : List.of(head.accounted(), key.leaf()),
                        head.fence(),
                        Attempts.published(tx, head.fence()));
                if (key == null || lifecycle.erased()) {
                  return new Reading(
                      lifecycle.erased() ? Access.ERASED : Access.OPEN, stamp, true, List.of());
                }
                boolean whole = since == null || !since.keys().equals(stamp.keys());
                Stamp from = since == null || whole ? new Stamp(List.of(), 0, 0) : since;
                return new Reading(Access.OPEN, stamp, whole, decryptLatest(tx, key, from));
              }
            });
  }

  /**
   * Returns a subject's memories, oldest first, or nothing if the subject is erased.
   *
   * @throws IntegrityException if a ciphertext was changed or moved
   */
  public static Optional<List<Version>> recall(Store store, Subject subject) {
    Installation.checkCurrent(store);
    return recallUnchecked(store, subject);
  }

  /**
   * As {@link #recall}, but without asking whether the database is an old copy. This is what anyone
   * with a backup and the vault can do, and what a final erasure puts an end to.
   */
  public static Optional<List<Version>> recallUnchecked(Store store, Subject subject) {
    Reading reading = read(store, subject, null);
    return reading.access() == Access.OPEN ? Optional.of(reading.versions()) : Optional.empty();
  }

  /** Counts a subject's memories without opening them. */
  public static long count(Tx tx, Owner owner) throws SQLException {
    return tx.number(
        """
        SELECT count(DISTINCT m.digest) FROM lethe.memories m
        WHERE m.leaf = (SELECT id FROM lethe.keyring WHERE owner = ? AND generation = ?) AND %s"""
            .formatted(PUBLISHED),
        owner.ref().bytes(),
        owner.generation());
  }

  /** A subject's writes from one batch on. */
  public record Since(Owner owner, long fence, long batch) {}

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

  private static List<Version> decryptLatest(Tx tx, SubjectKey key, Stamp from)
      throws SQLException {
    Map<UUID, MemoryRow> latest = new HashMap<>();
    tx.forEach(
        """
        SELECT m.digest, m.fence, m.batch, m.serial, m.time_ms, m.ciphertext
        FROM lethe.memories m WHERE m.leaf = ? AND (m.fence, m.batch) >= (?, ?) AND %s"""
            .formatted(PUBLISHED),
        r -> {
          MemoryRow row =
              new MemoryRow(
                  key.leaf(),
                  r.getObject(1, UUID.class),
                  r.getLong(2),
                  r.getLong(3),
                  r.getLong(4),
                  r.getLong(5),
                  r.getBytes(6));
          latest.merge(row.digest(), row, (a, b) -> MemoryRow.AGE.compare(a, b) > 0 ? a : b);
        },
        key.leaf(),
        from.fence(),
        from.batch());
    return latest.values().stream()
        .sorted(MemoryRow.AGE)
        .map(
            row ->
                new Version(
                    new Key(row.leaf(), row.digest()),
                    Memory.decode(key.decrypt(row)),
                    Instant.ofEpochMilli(row.timeMs())))
        .toList();
  }
}
