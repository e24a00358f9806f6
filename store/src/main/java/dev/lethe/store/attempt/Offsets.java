package dev.lethe.store.attempt;

import static java.util.Objects.requireNonNull;

import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.input.InputPartition;
import dev.lethe.core.input.Lane;
import dev.lethe.core.input.Place;
import dev.lethe.core.subject.Pepper;
import dev.lethe.store.HaltException;
import dev.lethe.store.Head;
import dev.lethe.store.Store;
import dev.lethe.store.db.Column;
import dev.lethe.store.db.Tx;
import dev.lethe.store.kafka.Cluster;
import dev.lethe.store.kafka.Layout;
import dev.lethe.store.log.LogTable;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;

/** How far the input is applied. The database's answer is the only one that counts. */
public final class Offsets {
  private Offsets() {}

  /**
   * One partition's row.
   *
   * @param clearUntil the offset after the last record that was not sealed
   */
  public record Cursor(InputPartition partition, String topicId, long next, long clearUntil) {}

  public static Map<InputPartition, Cursor> read(Tx tx) throws SQLException {
    Map<InputPartition, Cursor> cursors = new HashMap<>();
    tx.forEach(
        "SELECT part, topic_id, next_offset, clear_until FROM lethe.offsets",
        row -> {
          InputPartition part = InputPartition.parse(row.getString(1));
          cursors.put(part, new Cursor(part, row.getString(2), row.getLong(3), row.getLong(4)));
        });
    return cursors;
  }

  public static Map<InputPartition, Long> next(Tx tx) throws SQLException {
    return read(tx).values().stream().collect(Collectors.toMap(Cursor::partition, Cursor::next));
  }

  /** Returns a test for whether Kafka, as it is now, has the topic and the offset of a cursor. */
  public static Predicate<Cursor> standIn(Cluster kafka) {
    Layout layout = kafka.layout();
    Map<InputPartition, Long> ends = kafka.ends(layout.partitions());
    return at ->
        at.topicId().equals(layout.topicId(at.partition()))
            && at.next() <= ends.getOrDefault(at.partition(), -1L);
  }

  public static void write(Tx tx, Collection<Cursor> cursors) throws SQLException {
    tx.updateAll(
        """
        INSERT INTO lethe.offsets (part, topic_id, next_offset, clear_until)
        SELECT * FROM unnest(?::TEXT[], ?::TEXT[], ?::INT8[], ?::INT8[])
        ON CONFLICT (part) DO UPDATE SET topic_id = excluded.topic_id,
          next_offset = excluded.next_offset, clear_until = excluded.clear_until""",
        cursors,
        Column.text(Cursor::partition),
        Column.text(Cursor::topicId),
        Column.int8(Cursor::next),
        Column.int8(Cursor::clearUntil));
  }

  /**
   * Returns where an attempt starts to read the given partitions, and gives new ones a row.
   *
   * @throws HaltException if Kafka has lost records, so that going on would skip some
   */
  public static Map<InputPartition, Long> claim(
      Store store, long fence, Layout layout, List<InputPartition> partitions) {
    Map<InputPartition, Long> starts = store.kafka().starts(partitions);
    Map<InputPartition, Long> ends = store.kafka().ends(partitions);
    Pepper pepper = store.pepper();
    return store
        .db()
        .getExclusive(
            tx -> {
              Head.read(tx).requireFence(fence);
              for (Lane lane : Lane.values()) {
                tx.update(
                    "DELETE FROM lethe.offsets WHERE part LIKE ? AND topic_id <> ?",
                    lane.wire() + "/%",
                    requireNonNull(layout.topicIds().get(lane)));
              }
              Map<InputPartition, Cursor> known = read(tx);
              List<Cursor> claimed = new ArrayList<>();
              for (InputPartition part : partitions) {
                long start = requireNonNull(starts.get(part));
                Cursor cursor =
                    known.getOrDefault(part, new Cursor(part, layout.topicId(part), start, 0));
                checkServed(store, cursor, start, requireNonNull(ends.get(part)));
                if (cursor.next() < start) {
                  Place from = new Place(part, cursor.next());
                  LogTable.append(
                      tx, pepper, new Entry.Gap(from, start - cursor.next(), Entries.now()));
                }
                claimed.add(
                    new Cursor(
                        part,
                        cursor.topicId(),
                        Math.max(start, cursor.next()),
                        cursor.clearUntil()));
              }
              write(tx, claimed);
              return claimed.stream().collect(Collectors.toMap(Cursor::partition, Cursor::next));
            });
  }

  private static void checkServed(Store store, Cursor cursor, long start, long end) {
    TopicPartition name = store.kafka().toKafka(cursor.partition());
    if (cursor.next() > end) {
      throw HaltException.needsRestore(
          "Kafka has lost the end of %s: it stops at offset %d, and the database has read to %d"
              .formatted(name, end, cursor.next()));
    }
    if (cursor.next() < start && !store.policy().acceptsGaps()) {
      throw new HaltException(
          ("Kafka dropped offsets %d to %d of %s before Lethe read them. Have producers send them"
                  + " again, then start once with lethe.input.accept-gaps: true")
              .formatted(cursor.next(), start - 1, name));
    }
  }
}
