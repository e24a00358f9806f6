package dev.lethe.store.subject;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.command.Memory;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.subject.MemoryRow;
import dev.lethe.core.subject.Pepper;
import dev.lethe.core.subject.SubjectKey;
import dev.lethe.store.db.Column;
import dev.lethe.store.db.Tx;
import dev.lethe.store.keyring.Kept;
import dev.lethe.store.keyring.Leaves;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;

/**
 * Destroys some of the memories under a key, within one transaction. Their rows are deleted at
 * once. Then the key is replaced by one that opens only the survivors.
 */
public final class Pruning {
  private final Tx tx;
  private final Leaves leaves;
  private final Set<SubjectKey> pruned = new LinkedHashSet<>();

  public Pruning(Tx tx, Leaves leaves) {
    this.tx = tx;
    this.leaves = leaves;
  }

  /** Removes a person's memories with these purposes or ids, and returns how many there were. */
  public long erase(
      Ledger ledger, Person person, List<UUID> purposes, List<Entry.Named> ids, Pepper pepper)
      throws SQLException {
    List<SubjectKey> keys = leaves.find(ledger.owners(person.with(person.groups())));
    // All of them: an aborted commit or a lost database may hold a row that this one does not.
    pruned.addAll(keys);
    long memories = 0;
    if (!purposes.isEmpty()) {
      for (SubjectKey key : keys) {
        memories +=
            remove(
                key, m -> m.purpose() != null && purposes.contains(pepper.purposeTag(m.purpose())));
      }
    }
    for (Entry.Named memory : ids) {
      for (SubjectKey key : leaves.find(List.of(ledger.owner(memory.holder())))) {
        memories += removeIds(key, List.of(memory.digest()));
      }
    }
    return memories;
  }

  private long removeIds(SubjectKey key, Collection<UUID> digests) throws SQLException {
    pruned.add(key);
    return Set.copyOf(
            tx.listAll(
                "DELETE FROM lethe.memories m WHERE m.leaf = ? AND m.digest = ANY (?::UUID[]) AND %s RETURNING m.digest"
                    .formatted(Rows.PUBLISHED),
                row -> row.getObject(1, UUID.class),
                digests,
                all -> key.leaf(),
                Column.text(digest -> digest)))
        .size();
  }

  /** Removes the memories whose present version is doomed, and returns how many there were. */
  public long remove(SubjectKey key, Predicate<Memory> doomed) throws SQLException {
    Map<UUID, MemoryRow> latest = new HashMap<>();
    Set<UUID> digests = new HashSet<>();
    Kept.inherit(tx, key);
    Rows.forEach(
        tx,
        key.leaf(),
        0,
        0,
        row -> {
          MemoryRow label = row.withoutCiphertext();
          if (latest.merge(row.digest(), label, Rows::later).equals(label)) {
            // A row that was tampered with may be one of them, and can be put back as it was.
            if (open(key, row).map(doomed::test).orElse(true)) {
              digests.add(row.digest());
            } else {
              digests.remove(row.digest());
            }
          }
        });
    return removeIds(key, digests);
  }

  /** Deletes the rows that an old backup has, and that were destroyed after it. */
  public void removeUnreadable(SubjectKey key) throws SQLException {
    List<MemoryRow> dead = new ArrayList<>();
    Kept.inherit(tx, key);
    Rows.forEach(
        tx,
        key.leaf(),
        0,
        0,
        row -> {
          if (open(key, row).isEmpty()) {
            dead.add(row.withoutCiphertext());
          }
        });
    Rows.delete(tx, dead);
  }

  /** Replaces each key that was pruned. Earlier versions of the survivors go with the old key. */
  public void flush() throws SQLException {
    for (SubjectKey key : pruned) {
      List<MemoryRow> rows = Rows.labels(tx, key.leaf());
      Map<UUID, MemoryRow> survivors = new HashMap<>();
      rows.forEach(row -> survivors.merge(row.digest(), row, Rows::later));
      Rows.delete(
          tx, rows.stream().filter(row -> !row.equals(survivors.get(row.digest()))).toList());
      leaves.replace(key, survivors.values());
    }
  }

  private static Optional<Memory> open(SubjectKey key, MemoryRow row) {
    try {
      return Optional.of(Memory.decode(key.decrypt(row)));
    } catch (IntegrityException unreadable) {
      return Optional.empty();
    }
  }
}
