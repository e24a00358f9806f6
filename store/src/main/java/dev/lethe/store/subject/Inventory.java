package dev.lethe.store.subject;

import static java.util.Objects.requireNonNull;

import dev.lethe.core.subject.MemoryRow;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.Pepper;
import dev.lethe.core.subject.Ref;
import dev.lethe.core.subject.SubjectKey;
import dev.lethe.store.db.Tx;
import dev.lethe.store.keyring.Leaves;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;

/**
 * The memories under each key, as one transaction sees and changes them. Its changes wait here, so
 * that any number of them is written in a few statements.
 */
public final class Inventory {
  /** A key with more rows is read alone and when needed: beside them, a round trip is little. */
  private static final int ROWS_READ_AHEAD = 256;

  private static final int ROWS_CACHED = 250_000;

  /** The versions that are not in the table yet, and the memories that are still in it. */
  private record Changes(Map<UUID, List<MemoryRow>> added, Set<UUID> removed) {}

  private final Tx tx;
  private final Pepper pepper;
  private final Map<Owner, Changes> changes = new HashMap<>();
  private final Map<Owner, Long> counts = new HashMap<>();
  private final Map<Owner, Set<UUID>> digests = new HashMap<>();
  private final Map<Owner, Shelf> shelves = new HashMap<>();
  private long cachedRows;

  public Inventory(Tx tx, Pepper pepper) {
    this.tx = tx;
    this.pepper = pepper;
  }

  /**
   * Reads in a few rounds what later calls will ask for.
   *
   * @param searched those whose memories will be counted, or looked for by id
   * @param sifted those whose memories will be opened
   */
  public void load(List<Owner> searched, List<Owner> sifted, Leaves leaves) throws SQLException {
    makeRoom();
    loadDigests(small(searched));
    loadShelves(leaves.find(small(sifted)));
  }

  public void add(Owner owner, MemoryRow row) {
    changes(owner).added.computeIfAbsent(row.digest(), unused -> new ArrayList<>(1)).add(row);
    Shelf shelf = shelves.get(owner);
    if (shelf != null) {
      shelf.put(row);
    }
  }

  public boolean has(Owner owner, UUID digest) throws SQLException {
    Changes changed = changes(owner);
    return changed.added.containsKey(digest)
        || (!changed.removed.contains(digest) && storedDigests(owner).contains(digest));
  }

  public long count(Owner owner) throws SQLException {
    Changes changed = changes.get(owner);
    if (changed == null) {
      return storedCount(owner);
    }
    Set<UUID> all = new HashSet<>(storedDigests(owner));
    all.removeAll(changed.removed);
    all.addAll(changed.added.keySet());
    return all.size();
  }

  public boolean isEmpty(Owner owner) throws SQLException {
    Shelf shelf = shelves.get(owner);
    return shelf == null ? count(owner) == 0 : shelf.isEmpty();
  }

  /** Takes away the memories that a choice takes off a key's shelf, and returns their number. */
  long remove(SubjectKey key, Function<Shelf, List<UUID>> choice) throws SQLException {
    if (!shelves.containsKey(key.owner())) {
      makeRoom();
      loadShelves(List.of(key));
    }
    List<UUID> chosen = choice.apply(requireNonNull(shelves.get(key.owner())));
    chosen.forEach(digest -> remove(key.owner(), digest));
    return chosen.size();
  }

  /** Takes away all versions of a memory. A later write may have its id again. */
  void remove(Owner owner, UUID digest) {
    changes(owner).added.remove(digest);
    changes(owner).removed.add(digest);
    Shelf shelf = shelves.get(owner);
    if (shelf != null) {
      shelf.remove(digest);
    }
  }

  /** Says whether a row of the table is one that {@link #remove} took away. */
  boolean isRemoved(Owner owner, MemoryRow row) {
    Changes changed = changes(owner);
    return changed.removed.contains(row.digest())
        && changed.added.getOrDefault(row.digest(), List.of()).stream()
            .noneMatch(added -> MemoryRow.AGE.compare(added, row) == 0);
  }

  /** Cuts keys into groups whose rows fit in memory together. */
  List<List<SubjectKey>> inGroups(Collection<SubjectKey> keys) throws SQLException {
    loadCounts(keys.stream().map(SubjectKey::owner).toList());
    return Tx.slices(keys, key -> requireNonNull(counts.get(key.owner())), ROWS_CACHED);
  }

  /** Inserts the versions that were added. */
  void flush() throws SQLException {
    BulkLoad.insert(
        tx,
        changes.values().stream()
            .flatMap(changed -> changed.added.values().stream().flatMap(List::stream))
            .sorted(Comparator.comparingLong(MemoryRow::leaf))
            .toList());
  }

  private Changes changes(Owner owner) {
    return changes.computeIfAbsent(owner, unused -> new Changes(new HashMap<>(), new HashSet<>()));
  }

  private long storedCount(Owner owner) throws SQLException {
    loadCounts(List.of(owner));
    return requireNonNull(counts.get(owner));
  }

  private Set<UUID> storedDigests(Owner owner) throws SQLException {
    if (storedCount(owner) == 0) {
      return Set.of();
    }
    if (!digests.containsKey(owner)) {
      makeRoom();
      loadDigests(List.of(owner));
    }
    return requireNonNull(digests.get(owner));
  }

  private List<Owner> small(List<Owner> owners) throws SQLException {
    loadCounts(owners);
    return owners.stream()
        .filter(owner -> requireNonNull(counts.get(owner)) <= ROWS_READ_AHEAD)
        .toList();
  }

  private void loadCounts(Collection<Owner> owners) throws SQLException {
    counts.putAll(
        Rows.counts(tx, owners.stream().filter(o -> counts.putIfAbsent(o, 0L) == null).toList()));
  }

  private void loadDigests(List<Owner> owners) throws SQLException {
    Map<Ref, Set<UUID>> found = new HashMap<>();
    List<Rows.Since> missing = new ArrayList<>();
    for (Owner owner : owners) {
      if (!digests.containsKey(owner)) {
        digests.put(owner, found.computeIfAbsent(owner.ref(), unused -> new HashSet<>()));
        missing.add(new Rows.Since(owner, 0, 0));
      }
    }
    if (!missing.isEmpty()) {
      Rows.digests(tx, missing, (ref, digest) -> requireNonNull(found.get(ref)).add(digest));
      cachedRows += found.values().stream().mapToLong(Set::size).sum();
    }
  }

  private void loadShelves(List<SubjectKey> keys) throws SQLException {
    List<SubjectKey> stored = new ArrayList<>();
    for (SubjectKey key : keys) {
      if (!shelves.containsKey(key.owner())) {
        Shelf shelf = new Shelf(key, pepper);
        shelves.put(key.owner(), shelf);
        changes(key.owner()).added.values().forEach(versions -> versions.forEach(shelf::put));
        if (storedCount(key.owner()) > 0) {
          stored.add(key);
        }
      }
    }
    Rows.forEach(
        tx,
        stored,
        (key, row) -> {
          if (!changes(key.owner()).removed.contains(row.digest())) {
            requireNonNull(shelves.get(key.owner())).put(row);
            cachedRows++;
          }
        });
  }

  private void makeRoom() {
    if (cachedRows > ROWS_CACHED) {
      digests.clear();
      shelves.clear();
      cachedRows = 0;
    }
  }
}
