package dev.lethe.store.restore;

import static java.util.Objects.requireNonNull;

import dev.lethe.core.subject.MemoryRow;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.SubjectKey;
import dev.lethe.store.db.Tx;
import dev.lethe.store.keyring.Keyring;
import dev.lethe.store.keyring.Leaves;
import dev.lethe.store.subject.Pruning;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * The memories of which a restore found a version that was erased since. The erasure took the
 * earlier versions too, and those may have had another purpose, so its replay spares them.
 */
final class Overwritten {
  private static final int KEYS_PER_ROUND = 100;

  private record Version(long timeMs, long index) {}

  private final long fence;
  private final Map<Owner, Map<UUID, List<Version>>> erased = new HashMap<>();

  /** The rows under {@code fence} are the recovered ones, whose serial is their write's index. */
  Overwritten(long fence) {
    this.fence = fence;
  }

  void add(Owner owner, UUID digest, long timeMs, long index) {
    erased
        .computeIfAbsent(owner, unused -> new HashMap<>())
        .computeIfAbsent(digest, unused -> new ArrayList<>())
        .add(new Version(timeMs, index));
  }

  /** Destroys what those versions had replaced, once the recovered rows are published. */
  void destroy(Tx tx, Keyring keyring) throws SQLException {
    for (List<Owner> owners : Tx.slices(erased.keySet(), KEYS_PER_ROUND)) {
      try (Leaves leaves = keyring.leaves(tx)) {
        Pruning.cut(tx, leaves, leaves.find(owners), this::wasReplaced);
      }
    }
  }

  private boolean wasReplaced(SubjectKey key, MemoryRow row) {
    return requireNonNull(erased.get(key.owner())).getOrDefault(row.digest(), List.of()).stream()
        .anyMatch(
            later ->
                row.timeMs() <= later.timeMs
                    && (row.fence() < fence || row.serial() < later.index));
  }
}
