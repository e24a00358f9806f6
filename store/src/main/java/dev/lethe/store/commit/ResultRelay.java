package dev.lethe.store.commit;

import dev.lethe.core.entry.Bundle;
import dev.lethe.core.input.InputPartition;
import dev.lethe.store.HaltException;
import dev.lethe.store.Head;
import dev.lethe.store.Progress;
import dev.lethe.store.Store;
import dev.lethe.store.attempt.Offsets;
import dev.lethe.store.db.Tx;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Sends committed results to Kafka, at least once. Those of erasures wait until they are anchored.
 *
 * <p>Afterwards it commits the input offsets for Lethe's consumer group. A producer that sees them
 * pass its write, and finds no result for it, knows that it is stored.
 */
public final class ResultRelay {
  private static final int BUNDLES_PER_STEP = 32;

  /** Offsets are committed again this often, in case a paused predecessor set them back. */
  private static final Duration REFRESH = Duration.ofSeconds(10);

  private record Target(long logSize, Map<InputPartition, Offsets.Cursor> offsets) {}

  private record Outbox(long end, boolean urgent, byte[] results) {}

  private final Store store;
  private final Consumer<List<byte[]>> onSent;
  private long reported;
  private long sizeSeenBefore;
  private @Nullable Target target;
  private Map<InputPartition, Offsets.Cursor> committed = Map.of();
  private long committedAtNanos = System.nanoTime();

  public ResultRelay(Store store) {
    this(store, results -> {});
  }

  /** Also shows {@code onSent} each batch of results, once it is in Kafka and recorded as sent. */
  public ResultRelay(Store store, Consumer<List<byte[]>> onSent) {
    this.onSent = onSent;
    this.store = store;
    this.reported = store.db().get(Progress.REPORTED::read);
  }

  /** Returns whether it got anywhere. */
  public boolean step(long anchored) {
    // The target stays fixed until it is reached. A moving one might always be past the anchor.
    if (target == null) {
      sizeSeenBefore = Math.max(reported, anchored);
      target = store.db().get(tx -> new Target(Head.read(tx).logSize(), Offsets.read(tx)));
    }
    // Its offsets would say that the results of the missing entries had been sent.
    if (target.logSize() < sizeSeenBefore) {
      throw HaltException.needsRestore("the database's log was cut back");
    }
    boolean moved = reported < target.logSize() && send(target.logSize(), anchored);
    if (reported >= target.logSize()) {
      if (!target.offsets().equals(committed)
          || System.nanoTime() - committedAtNanos > REFRESH.toNanos()) {
        store.kafka().commitGroup(standing(target.offsets().values()));
        committed = target.offsets();
        committedAtNanos = System.nanoTime();
      }
      target = null;
    }
    return moved;
  }

  /**
   * Leaves out the offsets of a topic that was recreated or set back: they would pass unread
   * writes.
   */
  private Map<InputPartition, Long> standing(Collection<Offsets.Cursor> cursors) {
    return cursors.stream()
        .filter(Offsets.standIn(store.kafka()))
        .collect(Collectors.toMap(Offsets.Cursor::partition, Offsets.Cursor::next));
  }

  private boolean send(long until, long anchored) {
    List<Outbox> ready =
        store.db().get(tx -> outbox(tx, until)).stream()
            .takeWhile(box -> !box.urgent() || box.end() <= anchored)
            .toList();
    if (ready.isEmpty()) {
      return false;
    }
    List<byte[]> results =
        ready.stream().flatMap(b -> Bundle.unpack(b.results()).stream()).toList();
    store.kafka().report(results);
    long end = ready.get(ready.size() - 1).end();
    store.db().run(tx -> Progress.REPORTED.raise(tx, end));
    reported = end;
    onSent.accept(results);
    return true;
  }

  private List<Outbox> outbox(Tx tx, long until) throws SQLException {
    return tx.list(
        """
        SELECT l.first_index + l.size, l.urgent, b.results
        FROM lethe.log l LEFT JOIN lethe.bundles b ON b.id = l.bundle
        WHERE l.first_index >= ? AND l.first_index < ? ORDER BY l.first_index LIMIT ?""",
        row ->
            new Outbox(
                row.getLong(1),
                row.getBoolean(2),
                Objects.requireNonNullElse(row.getBytes(3), new byte[0])),
        reported,
        until,
        BUNDLES_PER_STEP);
  }
}
