package dev.lethe.store.restore;

import dev.lethe.core.entry.Entry;
import dev.lethe.core.subject.Ref;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * The restores in the log. Each began a history that went on from its backup, and lacked whatever
 * came between the two. One restore's backup may come from another's history, so they form a tree.
 */
final class Histories {
  private final long accounted;
  private final Map<Long, Long> visible;
  private final NavigableMap<Long, List<Abandoned>> lackedByFence = new TreeMap<>();
  private final NavigableSet<Long> restores = new TreeSet<>();
  private final Set<Abandoned> abandoned = new HashSet<>();
  private final Set<Ref> forgetful = new HashSet<>();
  private boolean apart;

  /**
   * Starts from the backup that is being restored.
   *
   * @param accounted the log's size after the restore that began the backup's own history
   * @param visible for each of its attempts, the first batch that it does not have
   */
  Histories(long accounted, Map<Long, Long> visible) {
    this.accounted = accounted;
    this.visible = visible;
  }

  /** Takes the next restore, which ran under {@code fence}. */
  void restored(long index, Entry.Restored restore, long fence) {
    List<Abandoned> lacked = new ArrayList<>();
    Optional.ofNullable(lackedByFence.floorEntry(restore.fence()))
        .ifPresent(parent -> lacked.addAll(parent.getValue()));
    lacked.add(new Abandoned(restore.fence(), restore.batch(), fence));
    lacked.removeIf(batches -> !isInBackup(batches));
    lackedByFence.put(fence, lacked);
    restores.add(index);
    if (index >= accounted) {
      abandoned.addAll(lacked);
      apart = !lacked.isEmpty();
    }
  }

  /** Takes the memories that the next forget named, be it carried out or deferred. */
  void named(List<Entry.Named> memories) {
    if (apart) {
      memories.forEach(memory -> forgetful.add(memory.holder()));
    }
  }

  /** Returns the backup's batches that a later history went without. */
  Set<Abandoned> abandoned() {
    return abandoned;
  }

  /** Returns those of whom such a history was to forget a memory. */
  Set<Ref> forgetful() {
    return forgetful;
  }

  /** Returns the log index at which the history of an entry ended, or the largest number. */
  long end(long index) {
    return Objects.requireNonNullElse(restores.higher(index), Long.MAX_VALUE);
  }

  private boolean isInBackup(Abandoned batches) {
    return visible.entrySet().stream()
        .anyMatch(
            attempt ->
                attempt.getValue() > 0
                    && batches.contains(attempt.getKey(), attempt.getValue() - 1));
  }
}
