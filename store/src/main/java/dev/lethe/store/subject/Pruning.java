package dev.lethe.store.subject;

import dev.lethe.core.entry.Entry;
import dev.lethe.core.subject.MemoryRow;
import dev.lethe.core.subject.SubjectKey;
import dev.lethe.store.db.Tx;
import dev.lethe.store.keyring.Leaves;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.BiPredicate;
import java.util.stream.Collectors;

/**
 * Destroys some of the memories under a key, within one transaction. At its end their rows are
 * deleted, and the key is replaced by one that opens only the survivors.
 */
public final class Pruning {
  private final Tx tx;
  private final Leaves leaves;
  private final Inventory inventory;
  private final Set<SubjectKey> pruned = new LinkedHashSet<>();

  public Pruning(Tx tx, Leaves leaves, Inventory inventory) {
    this.tx = tx;
    this.leaves = leaves;
    this.inventory = inventory;
  }

  /** Removes a person's memories with these purposes or ids, and returns how many there were. */
  public long erase(Ledger ledger, Person person, List<UUID> purposes, List<Entry.Named> ids)
      throws SQLException {
    List<SubjectKey> keys = leaves.find(ledger.owners(person.with(person.groups())));
    // All of them: an aborted commit or a lost database may hold a row that this one does not.
    pruned.addAll(keys);
    long memories = 0;
    if (!purposes.isEmpty()) {
      for (SubjectKey key : keys) {
        memories += inventory.remove(key, shelf -> shelf.takePurposes(purposes));
      }
    }
    for (Entry.Named memory : ids) {
      for (SubjectKey key : leaves.find(List.of(ledger.owner(memory.holder())))) {
        pruned.add(key);
        memories += inventory.has(key.owner(), memory.digest()) ? 1 : 0;
        inventory.remove(key.owner(), memory.digest());
      }
    }
    return memories;
  }

  /** Removes the memories that had expired by a time, and returns how many there were. */
  public long expire(SubjectKey key, long dueMs) throws SQLException {
    pruned.add(key);
    return inventory.remove(key, shelf -> shelf.takeExpired(dueMs));
  }

  /** Writes the new keys and rows, and replaces each key that was pruned. */
  public void flush() throws SQLException {
    leaves.flush();
    inventory.flush();
    for (List<SubjectKey> keys : inventory.inGroups(pruned)) {
      cut(tx, leaves, keys, (key, row) -> inventory.isRemoved(key.owner(), row));
    }
  }

  /** Deletes rows, and replaces their keys. Earlier versions of the survivors go too. */
  public static void cut(
      Tx tx, Leaves leaves, List<SubjectKey> keys, BiPredicate<SubjectKey, MemoryRow> doomed)
      throws SQLException {
    Map<Long, List<MemoryRow>> labels =
        Rows.labels(tx, keys.stream().map(SubjectKey::leaf).toList()).stream()
            .collect(Collectors.groupingBy(MemoryRow::leaf));
    List<MemoryRow> dead = new ArrayList<>();
    Map<SubjectKey, Collection<MemoryRow>> survivors = new HashMap<>();
    for (SubjectKey key : keys) {
      List<MemoryRow> rows = labels.getOrDefault(key.leaf(), List.of());
      Map<UUID, MemoryRow> latest = new HashMap<>();
      rows.stream()
          .filter(row -> !doomed.test(key, row))
          .forEach(row -> latest.merge(row.digest(), row, Rows::later));
      rows.stream().filter(row -> !row.equals(latest.get(row.digest()))).forEach(dead::add);
      survivors.put(key, latest.values());
    }
    Rows.delete(tx, dead);
    leaves.replace(survivors);
  }
}
