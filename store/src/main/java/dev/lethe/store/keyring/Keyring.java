package dev.lethe.store.keyring;

import static java.util.Objects.requireNonNull;

import dev.lethe.core.LetheException;
import dev.lethe.core.crypto.Secret;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.Ref;
import dev.lethe.core.subject.SubjectKey;
import dev.lethe.store.HaltException;
import dev.lethe.store.Head;
import dev.lethe.store.db.Column;
import dev.lethe.store.db.Database;
import dev.lethe.store.db.Tx;
import dev.lethe.store.vault.RootGoneException;
import dev.lethe.store.vault.Vault;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;

/** Fetches, creates and shreds the leaves of the key tree, in batches. Not thread-safe. */
public final class Keyring implements AutoCloseable {
  private static final int LEAVES_PER_ROW = 10_000;

  private final Database db;
  private final Vault vault;
  private final TopKey top;

  public Keyring(Database db, Vault vault) {
    this.db = db;
    this.vault = vault;
    this.top = new TopKey(vault);
  }

  /** A transaction that needs keys. */
  public interface Work<T> {
    T run(Tx tx, Paths paths) throws SQLException;
  }

  /** Runs work on one snapshot of the keyring. */
  public <T> T read(Work<T> work) {
    AtomicReference<String> root = new AtomicReference<>();
    while (true) {
      try {
        return db.get(tx -> withPaths(tx, root, work));
      } catch (RootGoneException e) {
        // A rotation can destroy the root between the snapshot and the call to the vault.
        if (db.get(Head::read).requireLive().root().equals(root.get())) {
          throw HaltException.needsRestore(
              "the database's root key " + root.get() + " is destroyed, so it is an old copy");
        }
      }
    }
  }

  /** Runs work that changes the keyring, holding the head. */
  public <T> T change(Work<T> work) {
    // Any call to the vault is made here first, so that its outages do not hold the head.
    read((tx, paths) -> true);
    return db.getExclusive(tx -> withPaths(tx, new AtomicReference<>(), work));
  }

  /** Returns the keys of those owners who have one. */
  public static Map<Owner, SubjectKey> fetch(Tx tx, Paths paths, Collection<Owner> owners)
      throws SQLException {
    return open(tx, paths, KeyRow.ownedBy(tx, owners));
  }

  static Map<Owner, SubjectKey> open(Tx tx, Paths paths, List<KeyRow> rows) throws SQLException {
    List<Long> ids = rows.stream().map(KeyRow::id).toList();
    paths.loadAbove(ids);
    Map<Long, byte[]> wills = Kept.wills(tx, ids);
    Map<Owner, SubjectKey> keys = new HashMap<>();
    for (KeyRow row : rows) {
      Owner owner = requireNonNull(row.owner());
      keys.put(owner, new SubjectKey(owner, row.id(), paths.unwrap(row), wills.get(row.id())));
    }
    return keys;
  }

  /**
   * Returns the keys as a transaction that holds the head sees them. It may never need the vault.
   */
  public Leaves leaves(Tx tx) {
    return new Leaves(tx, () -> new Paths(tx, top.open(tx, Head.read(tx).root())));
  }

  /** Returns a key for each owner. A new one is committed before it is returned. */
  public Map<Owner, SubjectKey> obtain(long fence, Set<Owner> owners) {
    if (owners.isEmpty()) {
      return Map.of();
    }
    Map<Owner, SubjectKey> keys = read((tx, paths) -> fetch(tx, paths, owners));
    List<Owner> missing = owners.stream().filter(owner -> !keys.containsKey(owner)).toList();
    if (!missing.isEmpty()) {
      keys.putAll(change((tx, paths) -> createMissing(tx, paths, fence, missing)));
    }
    return keys;
  }

  /** Returns the private half of an ingest key, unless it is shredded or never was. */
  public Optional<Secret> ingestKey(long id) {
    return read(
        (tx, paths) -> {
          List<KeyRow> rows = KeyRow.ownedBy(tx, List.of(new Owner(Ref.NOBODY, id)));
          paths.loadAbove(rows.stream().map(KeyRow::id).toList());
          return rows.stream().findFirst().map(paths::unwrap);
        });
  }

  /** Returns the id of the newest ingest key, or 0. Ingest keys are the generations of nobody. */
  public static long newestIngestKey(Tx tx) throws SQLException {
    return tx.number(
        "SELECT max(generation) FROM lethe.keyring WHERE owner = ?", (Object) Ref.NOBODY.bytes());
  }

  /** Creates an ingest key and returns its id. */
  public static long issueIngestKey(Tx tx, Paths paths) throws SQLException {
    // Taken from the clock, so that ids still rise after a restore has forgotten some.
    long id = Math.max(newestIngestKey(tx) + 1, System.currentTimeMillis());
    try (Secret key = Secret.generate()) {
      // Dirty, so that the next export holds it and a restore can open what Kafka still has.
      markDirty(tx, addLeaves(tx, paths, Map.of(new Owner(Ref.NOBODY, id), key)).values());
    }
    return id;
  }

  /** Removes every key of each ref whose generation is below the given one. */
  public static void shredBelow(Tx tx, Collection<Owner> floors) throws SQLException {
    // Nearly all erasures of one attempt go on to the same generation, so there are few groups.
    Map<Long, List<Owner>> groups =
        floors.stream().collect(Collectors.groupingBy(Owner::generation));
    List<Long> leaves = new ArrayList<>();
    for (Map.Entry<Long, List<Owner>> group : groups.entrySet()) {
      leaves.addAll(
          tx.listAll(
              "DELETE FROM lethe.keyring WHERE owner = ANY (?::BYTEA[]) AND generation < ? RETURNING id",
              row -> row.getLong(1),
              group.getValue(),
              Column.bytes(floor -> floor.ref().bytes()),
              all -> group.getKey()));
    }
    retire(tx, leaves);
  }

  /** Queues removed leaves for the next rotation, and their ciphertext for the sweeper. */
  static void retire(Tx tx, Collection<Long> leaves) throws SQLException {
    markDirty(tx, leaves);
    queue(tx, "INSERT INTO lethe.shredded (id, leaves) VALUES (?, ?)", leaves);
  }

  static void markDirty(Tx tx, Collection<Long> leaves) throws SQLException {
    queue(tx, "INSERT INTO lethe.dirty (id, leaves, rotation) VALUES (?, ?, 0)", leaves);
  }

  /** Creates the first root and the top key, unless there is a top key. */
  public void plant() {
    if (db.get(Keyring::hasTop)) {
      return;
    }
    String root = db.get(Head::read).root();
    vault.create(root);
    try (Secret key = Secret.generate()) {
      KeyRow row = KeyRow.top(vault, root, key);
      db.runExclusive(
          tx -> {
            if (!hasTop(tx)) {
              KeyRow.insert(tx, List.of(row));
            }
          });
    }
  }

  @Override
  public void close() {
    top.close();
  }

  private <T> T withPaths(Tx tx, AtomicReference<String> rootSeen, Work<T> work)
      throws SQLException {
    Head head = Head.read(tx);
    if (head.condition().equals(Head.DESTROYED)) {
      head.requireLive();
    }
    rootSeen.set(head.root());
    try (Paths paths = new Paths(tx, top.open(tx, head.root()))) {
      return work.run(tx, paths);
    }
  }

  private static Map<Owner, SubjectKey> createMissing(
      Tx tx, Paths paths, long fence, List<Owner> owners) throws SQLException {
    Head.read(tx).requireFence(fence);
    Map<Ref, Tombstone> tombstones = Tombstone.read(tx, owners.stream().map(Owner::ref).toList());
    // An earlier try of this transaction may have committed unseen.
    Map<Owner, SubjectKey> keys = fetch(tx, paths, owners);
    Map<Owner, Secret> fresh = new LinkedHashMap<>();
    for (Owner owner : owners) {
      Tombstone tombstone = tombstones.get(owner.ref());
      if (tombstone != null && tombstone.lifecycle().generation() > owner.generation()) {
        throw new LetheException("refused to create a key for an erased generation of a subject");
      }
      if (!keys.containsKey(owner)) {
        fresh.put(owner, Secret.generate());
      }
    }
    addLeaves(tx, paths, fresh)
        .forEach(
            (owner, leaf) ->
                keys.put(owner, new SubjectKey(owner, leaf, requireNonNull(fresh.get(owner)))));
    return keys;
  }

  /** Gives the keys the next free places, in order. */
  static Map<Owner, Long> addLeaves(Tx tx, Paths paths, Map<Owner, Secret> keys)
      throws SQLException {
    Head head = Head.read(tx);
    Map<Owner, Long> leaves = new HashMap<>();
    keys.keySet().forEach(owner -> leaves.put(owner, head.nextLeaf() + leaves.size()));
    long next = head.nextLeaf() + leaves.size();
    if (next > Tree.END) {
      throw new HaltException("the keyring is full: it has handed out all of its 2^32 places");
    }
    List<KeyRow> rows = new ArrayList<>();
    for (long node : paths.loadAbove(leaves.values())) {
      rows.add(paths.draw(node, head.fence()));
    }
    keys.forEach(
        (owner, key) ->
            rows.add(paths.wrap(requireNonNull(leaves.get(owner)), owner, head.fence(), key)));
    KeyRow.insert(tx, rows);
    tx.update("UPDATE lethe.head SET next_leaf = ? WHERE id = 1", next);
    return leaves;
  }

  private static void queue(Tx tx, String sql, Collection<Long> leaves) throws SQLException {
    for (List<Long> slice : Tx.slices(leaves, LEAVES_PER_ROW)) {
      tx.update(sql, UUID.randomUUID(), Column.int8().of(slice));
    }
  }

  private static boolean hasTop(Tx tx) throws SQLException {
    return KeyRow.readTop(tx).isPresent();
  }
}
