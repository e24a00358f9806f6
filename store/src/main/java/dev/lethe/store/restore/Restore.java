package dev.lethe.store.restore;

import dev.lethe.core.LetheException;
import dev.lethe.core.entry.Bundle;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.input.InputPartition;
import dev.lethe.core.merkle.TiledLog;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.Pepper;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.HaltException;
import dev.lethe.store.Head;
import dev.lethe.store.Installation;
import dev.lethe.store.Store;
import dev.lethe.store.attempt.Attempts;
import dev.lethe.store.attempt.Offsets;
import dev.lethe.store.commit.Prepared;
import dev.lethe.store.commit.Publisher;
import dev.lethe.store.db.Role;
import dev.lethe.store.db.Schema;
import dev.lethe.store.db.Tx;
import dev.lethe.store.finality.Rotation;
import dev.lethe.store.kafka.Layout;
import dev.lethe.store.keyring.ExportReplay;
import dev.lethe.store.keyring.Exports;
import dev.lethe.store.keyring.Keyring;
import dev.lethe.store.keyring.Rekeying;
import dev.lethe.store.keyring.RootNames;
import dev.lethe.store.log.Anchorer;
import dev.lethe.store.log.LogTable;
import dev.lethe.store.subject.Sweeper;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiConsumer;

/**
 * The restore. Until its last transaction the job and all readers refuse the database, and running
 * it again after a crash is safe.
 */
public final class Restore {
  private static final int BUNDLES_PER_READ = 32;
  private static final int RANGES_PER_ENTRY = 1000;

  private final Store store;
  private final Pepper pepper;

  private Restore(Store store) {
    this.store = store;
    this.pepper = store.pepper();
  }

  /**
   * Restores the database, and returns the entry that reports it; nothing if there was no need.
   *
   * @param progress told how many log entries are done, and of how many
   */
  public static Optional<Entry.Restored> run(Store store, BiConsumer<Long, Long> progress) {
    Schema.migrate(store.db(), store.backends());
    Role.requireOwner(store.db(), "restore");
    TiledLog anchored = anchored(store);
    if (store.db().get(Head::find).isEmpty()) {
      Installation.createHead(store, Head.RESTORING);
    }
    if (store.db().get(Head::read).condition().equals(Head.DESTROYED)) {
      store.db().get(Head::read).requireLive();
    }
    Installation.createTopics(store);
    Agreement agreement = compare(store, anchored);
    // What a sound database has beyond the anchor is kept, since Kafka may no longer have it.
    long agreed = agreement.whole() ? Anchorer.catchUp(store) : agreement.size();
    if (agreement.whole() && isCurrent(store)) {
      return Optional.empty();
    }
    UUID deployment = UUID.randomUUID();
    store
        .db()
        .runExclusive(
            tx -> {
              Head.setCondition(tx, Head.RESTORING);
              Attempts.begin(tx, deployment);
            });
    // Read again: a job that was still running may have anchored more before it was fenced off.
    return Optional.of(new Restore(store).restore(anchored(store), agreed, deployment, progress));
  }

  private Entry.Restored restore(
      TiledLog anchored, long agreed, UUID deployment, BiConsumer<Long, Long> progress) {
    LogReplay replay = new LogReplay(store, anchored, agreed);
    replay.run(progress);
    // Fences must rise along the log, even if the lost database's job had a clock that was ahead.
    long fence = store.db().getExclusive(tx -> Attempts.begin(tx, deployment, replay.lastFence()));
    restoreKeyring();
    DeadRows.remove(store, replay.histories());
    PartReplay.run(store, replay.lackingParts());
    DeadNotes.remove(store);

    WriteRecovery writes = new WriteRecovery(store, fence, anchored, replay.histories());
    writes.recoverSevered(store.db().get(Severed.ROW::read));
    replay.lacking().forEach(writes::recover);
    Prepared staged = writes.finish();
    Entry.Restored report =
        writes.report(
            store.db().get(Severed.KEY::read).size(),
            store.db().get(Severed.NOTE::read).size(),
            replay);

    Layout layout = store.kafka().layout();
    List<Offsets.Cursor> cursors = replay.cursors(layout);
    String root = store.db().get(Head::read).root();
    // A root that was never exported gives its number to the next one: exports have no gaps.
    long number = RootNames.number(root);
    long rotation = number == 0 || Exports.exists(store, number) ? number + 1 : number;
    store
        .keyring()
        .change(
            (tx, paths) -> {
              if (Head.read(tx).requireFence(fence).condition().equals(Head.LIVE)) {
                return true; // An earlier try committed unseen.
              }
              tx.update("DELETE FROM lethe.offsets WHERE true");
              Offsets.write(tx, cursors);
              Publisher.publish(tx, store, layout.topicIds(), staged, WriteRecovery.BATCH + 1);
              writes.overwritten().destroy(tx, store.keyring());
              Severed.forget(tx);
              long size = LogTable.append(tx, pepper, entries(writes.lost(), report));
              tx.update(
                  "UPDATE lethe.head SET accounted = ?, residue = ? WHERE id = 1", size, size);
              // The lost database hung keys that this one never saw under the same inner keys. Only
              // by replacing them all can a later erasure be final against its files too.
              Rekeying.dirtyEverything(tx);
              tx.update("DELETE FROM lethe.rotations WHERE true");
              Rotation.begin(tx, paths, new RootNames(pepper), rotation);
              Head.setCondition(tx, Head.LIVE);
              return true;
            });
    Anchorer.catchUp(store);
    return report;
  }

  private void restoreKeyring() {
    // An export can put someone else's key in a shredded one's place, so those are swept first.
    Sweeper sweeper = new Sweeper(store.db());
    for (boolean more = true; more; ) {
      more = sweeper.step();
    }
    for (Exports.Manifest manifest : ExportReplay.missing(store)) {
      ExportReplay.apply(store, manifest, DeadRows::dropping);
    }
    store.keyring().plant();
    // An export can hold the key of someone who was erased after it.
    store
        .db()
        .runExclusive(
            tx ->
                Keyring.shredBelow(
                    tx,
                    tx.list(
                        """
                        SELECT s.ref, s.generation FROM lethe.subjects s
                        JOIN lethe.keyring k ON k.owner = s.ref AND k.generation < s.generation""",
                        row -> new Owner(Ref.of(row.getBytes(1)), row.getLong(2)))));
  }

  private static Bundle.Builder entries(List<long[]> lost, Entry.Restored report) {
    Bundle.Builder entries = new Bundle.Builder();
    Tx.slices(lost, RANGES_PER_ENTRY).forEach(ranges -> entries.add(new Entry.Lost(ranges)));
    entries.add(report);
    return entries;
  }

  /**
   * How the database's log compares with the anchored one.
   *
   * @param size how many entries from the start are in both
   * @param whole whether it has all of the anchored log, and nothing after it that was tampered
   *     with
   */
  private record Agreement(long size, boolean whole) {}

  private static Agreement compare(Store store, TiledLog anchored) {
    Pepper pepper = store.pepper();
    long signed = anchored.checkpoint().size();
    long position = 0;
    while (true) {
      long from = position;
      List<LogTable.Row> rows;
      try {
        rows = store.db().get(tx -> LogTable.read(tx, pepper, from, BUNDLES_PER_READ));
      } catch (HaltException tampered) {
        return new Agreement(Math.min(position, signed), false);
      }
      for (LogTable.Row row : rows) {
        if (row.first() < signed && !LogTable.matches(row, anchored)) {
          return new Agreement(position, false);
        }
        position = row.end();
      }
      if (rows.size() < BUNDLES_PER_READ) {
        return new Agreement(Math.min(position, signed), position >= signed);
      }
    }
  }

  private static boolean isCurrent(Store store) {
    try {
      Installation.checkCurrent(store);
    } catch (HaltException behind) {
      return false;
    }
    Collection<Offsets.Cursor> cursors = store.db().get(Offsets::read).values();
    Layout layout = store.kafka().layout();
    Map<InputPartition, Long> ends = store.kafka().ends(layout.partitions());
    return cursors.stream()
        .filter(at -> at.topicId().equals(layout.topicId(at.partition())))
        .allMatch(at -> at.next() <= ends.getOrDefault(at.partition(), 0L));
  }

  private static TiledLog anchored(Store store) {
    return store
        .log()
        .latest()
        .map(store.log()::read)
        .orElseThrow(() -> new LetheException("there is no anchored log to restore from"));
  }
}
