package dev.lethe.store.subject;

import static java.util.Objects.requireNonNull;

import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Subject;
import dev.lethe.core.subject.MemoryRow;
import dev.lethe.core.subject.Ref;
import dev.lethe.core.subject.SubjectKey;
import dev.lethe.store.Head;
import dev.lethe.store.Installation;
import dev.lethe.store.Store;
import dev.lethe.store.attempt.Attempts;
import dev.lethe.store.db.Tx;
import dev.lethe.store.keyring.Kept;
import dev.lethe.store.keyring.Leaves;
import java.sql.SQLException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Reads memories. Every read goes to the database for the keys, so none outlives an erasure. */
public final class Memories {
  private Memories() {}

  /** Tells one memory from all others. Its versions share it. */
  public record Key(long leaf, UUID digest) {}

  /**
   * A memory's present version.
   *
   * @param basis the legal basis of its write, if one was given
   * @param shared whether it is about other people too
   */
  public record Version(
      Key key, Memory memory, Instant time, @Nullable String basis, boolean shared) {}

  /** Whether a subject's memories may be read. */
  public enum Access {
    OPEN,
    RESTRICTED,
    ERASED
  }

  /** The keys that a reading used, and how far it got. Only this class looks inside. */
  public record Stamp(List<Long> keys, long nextLeaf, long fence, long batch, long validUntilMs) {
    private static final Stamp NONE = new Stamp(List.of(), 0, 0, 0, Long.MAX_VALUE);
  }

  /**
   * What one look at the database found.
   *
   * @param whole whether these are all the memories. Otherwise they are the ones written since the
   *     stamp, and each replaces the version with its key unless that has a later time
   * @param versions oldest first; none unless the access is open
   */
  public record Reading(Access access, Stamp stamp, boolean whole, List<Version> versions) {}

  /**
   * Reads a person's memories, or only what a cache of them lacks: those under each of their ids
   * and those that they share, but none that has expired. It does not ask whether the database is
   * an old copy; see {@link Installation#checkCurrent}.
   *
   * @param since the stamp of the cache's last reading
   */
  public static Reading read(Store store, Subject subject, @Nullable Stamp since) {
    return read(store, store.pepper().identify(subject).ref(), since);
  }

  /** As above, by ref. */
  public static Reading read(Store store, Ref ref, @Nullable Stamp since) {
    return store
        .keyring()
        .read(
            (tx, paths) -> {
              Head head = Head.read(tx).requireLive();
              Ledger ledger = new Ledger(tx);
              if (ledger.lifecycle(ref).erased()) {
                return new Reading(Access.ERASED, Stamp.NONE, true, List.of());
              }
              ledger.ties().load(List.of(ref), Ties.Kind.values());
              Person person = Person.of(ledger.ties(), ref);
              if (person.isRestricted(List.of())) {
                return new Reading(Access.RESTRICTED, Stamp.NONE, true, List.of());
              }
              try (Leaves leaves = new Leaves(tx, () -> paths)) {
                List<SubjectKey> keys =
                    leaves.find(ledger.owners(person.with(person.openGroups())));
                return read(tx, head, keys, since);
              }
            });
  }

  /**
   * Returns a person's memories, oldest first, or nothing if they are erased or restricted.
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

  /** Returns all that is held under these keys, whatever is restricted or has expired. */
  public static List<Version> held(Tx tx, List<SubjectKey> keys) throws SQLException {
    return decryptLatest(tx, keys, Stamp.NONE);
  }

  private static Reading read(Tx tx, Head head, List<SubjectKey> keys, @Nullable Stamp since)
      throws SQLException {
    long nowMs = System.currentTimeMillis();
    boolean whole =
        since == null
            || !since.keys().equals(identity(head, keys, since.nextLeaf()))
            || since.validUntilMs() <= nowMs;
    Stamp from = since == null || whole ? Stamp.NONE : since;
    List<Version> versions = decryptLatest(tx, keys, from);
    List<Version> alive = versions.stream().filter(v -> !v.memory().hasExpired(nowMs)).toList();
    if (!whole && alive.size() < versions.size()) {
      return read(tx, head, keys, null);
    }
    long validUntilMs =
        alive.stream()
            .map(version -> version.memory().expiresMs())
            .filter(Objects::nonNull)
            .reduce(from.validUntilMs(), Long::min);
    Stamp stamp =
        new Stamp(
            identity(head, keys, head.nextLeaf()),
            head.nextLeaf(),
            head.fence(),
            Attempts.published(tx, head.fence()),
            validUntilMs);
    return new Reading(Access.OPEN, stamp, whole, alive);
  }

  /**
   * Returns what must stay the same for a cache to lack only later rows. That leaves out a key that
   * was made after the cache's reading and has replaced none, since all of its rows are later.
   */
  private static List<Long> identity(Head head, List<SubjectKey> keys, long nextLeaf) {
    // A restore may take rows away and leave the keys as they are.
    List<Long> identity = new ArrayList<>(List.of(head.accounted()));
    keys.stream()
        .filter(key -> key.leaf() < nextLeaf || key.epoch() > 0)
        .sorted(Comparator.comparingLong(SubjectKey::leaf))
        .forEach(key -> Collections.addAll(identity, key.leaf(), key.epoch()));
    return identity;
  }

  private static List<Version> decryptLatest(Tx tx, List<SubjectKey> keys, Stamp from)
      throws SQLException {
    Map<Long, SubjectKey> byLeaf = new HashMap<>();
    keys.forEach(key -> byLeaf.put(key.leaf(), key));
    if (from.equals(Stamp.NONE)) {
      Kept.inherit(tx, keys);
    }
    Map<Key, MemoryRow> latest = new HashMap<>();
    Rows.forEach(
        tx,
        byLeaf.keySet(),
        from.fence(),
        from.batch(),
        row -> latest.merge(new Key(row.leaf(), row.digest()), row, Rows::later));
    return latest.entrySet().stream()
        .sorted(Map.Entry.comparingByValue(MemoryRow.AGE))
        .map(
            found ->
                open(
                    requireNonNull(byLeaf.get(found.getKey().leaf())),
                    found.getKey(),
                    found.getValue()))
        .toList();
  }

  private static Version open(SubjectKey key, Key name, MemoryRow row) {
    Memory.Filed filed = Memory.decodeFiled(key.decrypt(row));
    return new Version(
        name,
        filed.memory(),
        Instant.ofEpochMilli(row.timeMs()),
        filed.basis(),
        !key.owner().ref().isPerson());
  }
}
