package dev.lethe.store.attempt;

import static java.util.Objects.requireNonNull;

import dev.lethe.core.input.InputPartition;
import dev.lethe.store.Store;
import dev.lethe.store.db.Tx;
import dev.lethe.store.kafka.PartitionReader;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Moves the database's offsets over stretches that hold no record.
 *
 * <p>A transactional producer leaves markers and aborted records, which take up offsets and never
 * reach the job. At the end of a partition they would look like a backlog for ever.
 */
public final class EmptyOffsets {
  private final Store store;
  private Set<Offsets.Cursor> behindBefore = Set.of();

  public EmptyOffsets(Store store) {
    this.store = store;
  }

  /** Looks at the partitions that were behind at the last call too, and have not moved. */
  public void step() {
    Map<InputPartition, Offsets.Cursor> cursors = store.db().get(Offsets::read);
    // Asked about a partition that a recreated topic lacks, Kafka's client would spin for a minute.
    cursors.keySet().retainAll(store.kafka().layout().partitions());
    Map<InputPartition, Long> ends = store.kafka().ends(cursors.keySet());
    Set<Offsets.Cursor> behind = new HashSet<>(cursors.values());
    behind.removeIf(cursor -> cursor.next() >= requireNonNull(ends.get(cursor.partition())));
    List<Offsets.Cursor> stuck = behind.stream().filter(behindBefore::contains).toList();
    behindBefore = behind;
    if (stuck.isEmpty()) {
      return;
    }
    try (PartitionReader reader = store.kafka().reader()) {
      for (Offsets.Cursor cursor : stuck) {
        long next = reader.skipEmpty(cursor.partition(), cursor.next());
        if (next > cursor.next()
            && store.kafka().layout().topicId(cursor.partition()).equals(cursor.topicId())) {
          store.db().runExclusive(tx -> move(tx, cursor, next));
        }
      }
    }
  }

  private static void move(Tx tx, Offsets.Cursor from, long next) throws SQLException {
    if (from.equals(Offsets.read(tx).get(from.partition()))) {
      Offsets.write(
          tx,
          List.of(new Offsets.Cursor(from.partition(), from.topicId(), next, from.clearUntil())));
    }
  }
}
