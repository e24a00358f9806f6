package dev.lethe.store.keyring;

import static java.util.Objects.requireNonNull;

import dev.lethe.core.crypto.Secret;
import dev.lethe.core.subject.MemoryRow;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.SubjectKey;
import dev.lethe.store.Head;
import dev.lethe.store.db.Tx;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The subjects' keys that one transaction finds, creates and replaces. They close with it. */
public final class Leaves implements AutoCloseable {
  /** Opens the top of the keyring. A transaction that meets no key never asks. */
  public interface Source {
    Paths open() throws SQLException;
  }

  private final Tx tx;
  private final Source source;
  private final Map<Owner, Optional<SubjectKey>> keys = new HashMap<>();
  private final Map<Owner, Secret> fresh = new LinkedHashMap<>();
  private @Nullable Paths paths;
  private long nextLeaf;

  /** Closes the paths that it takes from {@code source}. */
  public Leaves(Tx tx, Source source) {
    this.tx = tx;
    this.source = source;
  }

  /** Returns the keys of those owners who have one, with one round of queries. */
  public List<SubjectKey> find(Collection<Owner> owners) throws SQLException {
    List<Owner> unknown =
        owners.stream().filter(owner -> keys.putIfAbsent(owner, Optional.empty()) == null).toList();
    List<KeyRow> rows = KeyRow.ownedBy(tx, unknown);
    if (!rows.isEmpty()) {
      Keyring.open(tx, paths(), rows).forEach((owner, key) -> keys.put(owner, Optional.of(key)));
    }
    return owners.stream()
        .distinct()
        .flatMap(owner -> requireNonNull(keys.get(owner)).stream())
        .toList();
  }

  /** Returns an owner's key. A new one is stored by {@link #flush}, which needs the head. */
  public SubjectKey obtain(Owner owner) throws SQLException {
    List<SubjectKey> found = find(List.of(owner));
    if (!found.isEmpty()) {
      return found.get(0);
    }
    if (fresh.isEmpty()) {
      nextLeaf = Head.read(tx).nextLeaf();
    }
    Secret secret = Secret.generate();
    SubjectKey key = new SubjectKey(owner, nextLeaf++, secret.copy());
    fresh.put(owner, secret);
    keys.put(owner, Optional.of(key));
    return key;
  }

  /** Stores the new keys. */
  public void flush() throws SQLException {
    if (!fresh.isEmpty()) {
      Keyring.addLeaves(tx, paths(), fresh);
      fresh.values().forEach(Secret::close);
      fresh.clear();
    }
  }

  /** Shreds keys, and puts one in each one's place that opens only the given rows. Closes them. */
  public void replace(Map<SubjectKey, Collection<MemoryRow>> survivors) throws SQLException {
    flush();
    Set<Long> places = Kept.inherit(tx, survivors.keySet()).keySet();
    Paths above = paths();
    above.loadAbove(places);
    List<KeyRow> rows = new ArrayList<>();
    Map<Long, List<byte[]>> parts = new HashMap<>();
    survivors.forEach(
        (key, inherited) -> {
          try (key;
              Secret successor = Secret.generate()) {
            rows.add(above.wrap(key.leaf(), key.owner(), 0, successor));
            parts.put(key.leaf(), key.bequeath(successor, inherited));
          }
        });
    KeyRow.rewrap(tx, rows);
    Kept.replace(tx, parts);
    Keyring.markDirty(tx, places);
  }

  @Override
  public void close() {
    keys.values().forEach(key -> key.ifPresent(SubjectKey::close));
    fresh.values().forEach(Secret::close);
    if (paths != null) {
      paths.close();
    }
  }

  private Paths paths() throws SQLException {
    if (paths == null) {
      paths = source.open();
    }
    return paths;
  }
}
