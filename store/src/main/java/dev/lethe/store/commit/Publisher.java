package dev.lethe.store.commit;

import static java.util.Objects.requireNonNull;

import dev.lethe.core.LetheException;
import dev.lethe.core.entry.Bundle;
import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.input.InputPartition;
import dev.lethe.core.input.Lane;
import dev.lethe.core.input.Place;
import dev.lethe.core.subject.Pepper;
import dev.lethe.store.Head;
import dev.lethe.store.Store;
import dev.lethe.store.attempt.Attempts;
import dev.lethe.store.attempt.Notices;
import dev.lethe.store.attempt.Offsets;
import dev.lethe.store.db.Column;
import dev.lethe.store.db.Tx;
import dev.lethe.store.log.BundleRef;
import dev.lethe.store.log.LogTable;
import dev.lethe.store.settle.Settlement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;

/** Phase 2: the one transaction that makes a checkpoint's decisions real. */
public final class Publisher {
  /** Keeps a commit entry within the size limit of an entry. */
  private static final int PARTITIONS_PER_ENTRY = 500;

  private Publisher() {}

  /**
   * Publishes all of an attempt's batches below {@code batch}, and returns the log's size.
   * Publishing the same again changes nothing.
   */
  public static long publish(Store store, Prepared prepared, long batch) {
    return publish(store, prepared, 0, batch);
  }

  /**
   * As above, unless the database has gone back to before the attempt's last commit. Publishing
   * would then cover up the batches that it lacks, and move the offsets past their records.
   *
   * @param previous the batch of that commit
   */
  public static long publish(Store store, Prepared prepared, long previous, long batch) {
    // A consumer follows a topic's name. Only if the id is still the same now were these records
    // read from the topic whose offsets they will move.
    Map<Lane, String> topicIds = store.kafka().layout().topicIds();
    // Its first use runs a transaction of its own.
    Pepper unused = store.pepper();
    AtomicBoolean tried = new AtomicBoolean();
    return store
        .db()
        .getExclusive(
            tx -> {
              if (Attempts.published(tx, prepared.fence()) < previous) {
                throw new LetheException("the database has lost a commit of this attempt");
              }
              if (tried.getAndSet(true) && !prepared.referred().isEmpty()) {
                Attempts.disown(tx, prepared.fence());
              }
              return publish(tx, store, topicIds, prepared, batch);
            });
  }

  /** As above, within a transaction that holds the head. */
  public static long publish(
      Tx tx, Store store, Map<Lane, String> topicIds, Prepared prepared, long batch)
      throws SQLException {
    Head head = Head.read(tx);
    if (Attempts.published(tx, prepared.fence()) >= batch) {
      return head.logSize();
    }
    head.requireFence(prepared.fence());
    Notices.checkHeeded(tx, prepared.heard(), prepared.chunks());
    int staged =
        tx.updateAll(
            "DELETE FROM lethe.staged WHERE id = ANY (?::UUID[])",
            prepared.chunks(),
            Column.text(id -> id));
    if (staged != prepared.chunks().size()) {
      throw new LetheException("the database has lost staged data; it will be read again");
    }
    Attempts.publish(tx, prepared.fence(), batch);
    advance(tx, topicIds, prepared.spans());

    long firstIndex = head.logSize() + prepared.bundles().stream().mapToLong(BundleRef::size).sum();
    Settlement.Settled settled =
        Settlement.run(tx, store, prepared.fence(), batch - 1, firstIndex, prepared.referred());
    Bundle.Builder entries = settled.entries();
    for (List<InputPartition> parts : closingSlices(prepared.spans().keySet())) {
      entries.add(closing(Entries.now(), prepared, batch, topicIds, parts));
    }
    List<BundleRef> bundles = new ArrayList<>(prepared.bundles());
    bundles.addAll(LogTable.stage(tx, entries.build()));

    long size = LogTable.link(tx, store.pepper(), bundles, settled.urgent());
    if (settled.residue() || prepared.refusals()) {
      Head.setResidue(tx, size);
    }
    return size;
  }

  private static void advance(Tx tx, Map<Lane, String> topicIds, Map<InputPartition, Span> spans)
      throws SQLException {
    Map<InputPartition, Offsets.Cursor> cursors = Offsets.read(tx);
    List<Offsets.Cursor> moved = new ArrayList<>();
    spans.forEach(
        (part, span) -> {
          Offsets.Cursor at = cursors.get(part);
          if (at == null || !at.topicId().equals(topicIds.get(part.lane()))) {
            throw new LetheException("the " + part.lane().wire() + " topic was recreated");
          }
          if (span.first() < at.next()) {
            throw new LetheException(
                "offset " + span.first() + " of " + part + " is applied already");
          }
          moved.add(
              new Offsets.Cursor(
                  part, at.topicId(), span.next(), Math.max(at.clearUntil(), span.clearUntil())));
        });
    Offsets.write(tx, moved);
  }

  private static List<List<InputPartition>> closingSlices(Set<InputPartition> partitions) {
    return partitions.isEmpty() ? List.of(List.of()) : Tx.slices(partitions, PARTITIONS_PER_ENTRY);
  }

  private static Entry closing(
      String now,
      Prepared prepared,
      long batch,
      Map<Lane, String> ids,
      List<InputPartition> parts) {
    List<Place> next = new ArrayList<>();
    List<Place> clear = new ArrayList<>();
    for (InputPartition part : parts) {
      Span span = requireNonNull(prepared.spans().get(part));
      next.add(new Place(part, span.next()));
      if (span.clearUntil() > 0) {
        clear.add(new Place(part, span.clearUntil()));
      }
    }
    return new Entry.Committed(now, prepared.fence(), batch, ids, next, clear);
  }
}
