package dev.lethe.store.restore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lethe.core.entry.Bundle;
import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.input.InputPartition;
import dev.lethe.core.input.Lane;
import dev.lethe.core.input.Place;
import dev.lethe.core.merkle.TiledLog;
import dev.lethe.core.subject.Pepper;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.Head;
import dev.lethe.store.Progress;
import dev.lethe.store.Store;
import dev.lethe.store.attempt.Attempts;
import dev.lethe.store.attempt.Offsets;
import dev.lethe.store.db.Tx;
import dev.lethe.store.finality.Destruction;
import dev.lethe.store.finality.Sources;
import dev.lethe.store.kafka.Layout;
import dev.lethe.store.log.LogTable;
import dev.lethe.store.subject.ClearSubjects;
import dev.lethe.store.subject.Ledger;
import dev.lethe.store.subject.OpenErasure;
import dev.lethe.store.subject.ProbeTable;
import dev.lethe.store.subject.Ties;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Makes the database's log, tombstones and visible batches those of the anchored log. */
final class LogReplay {
  private static final int ENTRIES_PER_TRANSACTION = 10_000;
  private static final byte[] WRITE_PREFIX = "{\"type\":\"write\"".getBytes(UTF_8);

  /** The entries of a commit whose writes the database does not have. */
  record Lacking(long from, long until, Map<Lane, String> topicIds) {}

  private final Store store;
  private final TiledLog anchored;
  private final long agreed;
  private final Map<Long, Long> visible;
  private final long accounted;
  private final UnsentResults results;
  private final Map<Long, Long> logged = new HashMap<>();
  private final Map<InputPartition, Offsets.Cursor> cursors = new HashMap<>();
  private final List<Lacking> lacking = new ArrayList<>();
  private final List<Entry.Source> sources = new ArrayList<>();
  private final List<Entry.ErasedPart> partsOfCommit = new ArrayList<>();
  private final List<Entry.ErasedPart> lackingParts = new ArrayList<>();
  private final Histories histories;
  private final Set<ByteBuffer> unlogged = new HashSet<>();
  private long lastFence;
  private long backupFence;
  private long backupBatch;
  private long commitStart;
  private long lastCommitMs;
  private boolean lacksClearInput;
  private String signers = "";
  private long destroyedAt = -1;

  /** Prepares a replay onto a database that has the first {@code agreed} entries right. */
  LogReplay(Store store, TiledLog anchored, long agreed) {
    this.store = store;
    this.anchored = anchored;
    this.agreed = agreed;
    this.results = new UnsentResults(store, anchored);
    this.visible = store.db().get(Attempts::published);
    this.accounted = store.db().get(Head::read).accounted();
    this.histories = new Histories(accounted, visible);
  }

  void run(BiConsumer<Long, Long> progress) {
    store.db().runExclusive(this::forget);
    unlogged.addAll(store.db().get(Severed.ERASURE::read));
    long size = anchored.checkpoint().size();
    for (long from = 0; from < size; from += ENTRIES_PER_TRANSACTION) {
      long until = Math.min(size, from + ENTRIES_PER_TRANSACTION);
      replay(from, until);
      progress.accept(until, size);
    }
    results.finish();
    store.db().runExclusive(this::settle);
    if (destroyedAt >= 0) {
      store.db().get(Head::read).requireLive();
    }
  }

  List<Lacking> lacking() {
    return lacking;
  }

  /** Returns the partial erasures that the database's rows do not show, in order. */
  List<Entry.ErasedPart> lackingParts() {
    return lackingParts;
  }

  Histories histories() {
    return histories;
  }

  /** Returns the fence of the log's last commit. */
  long lastFence() {
    return lastFence;
  }

  /** Returns how many erasures took effect in the database, and have no anchored entry. */
  long unlogged() {
    return unlogged.size();
  }

  long backupFence() {
    return backupFence;
  }

  long backupBatch() {
    return backupBatch;
  }

  /** Returns where the job goes on reading. */
  List<Offsets.Cursor> cursors(Layout layout) {
    Map<InputPartition, Long> ends = store.kafka().ends(layout.partitions());
    List<Offsets.Cursor> resumed = new ArrayList<>();
    for (Offsets.Cursor at : cursors.values()) {
      Long end = ends.get(at.partition());
      if (end != null && at.topicId().equals(layout.topicId(at.partition()))) {
        // Kafka may be an old copy too. Then whatever it has had since the last commit is new.
        long next =
            end >= at.next()
                ? at.next()
                : store.kafka().firstSince(at.partition(), lastCommitMs).orElse(end);
        resumed.add(
            new Offsets.Cursor(
                at.partition(), at.topicId(), next, Math.min(next, at.clearUntil())));
      }
    }
    return resumed;
  }

  private void forget(Tx tx) throws SQLException {
    long reported = Math.min(Progress.REPORTED.read(tx), agreed);
    LogTable.truncate(tx, agreed);
    for (String table :
        List.of("subjects", "requests", "bars", "errands", "final_erasures", "progress")) {
      tx.update("DELETE FROM lethe." + table + " WHERE true");
    }
    Severed.ERASURE.add(
        tx,
        OpenErasure.between(tx, agreed, Long.MAX_VALUE, Integer.MAX_VALUE).stream()
            .map(erasure -> name(erasure.place()))
            .toList());
    // The earlier rows stay for their tickets, which the log does not have.
    tx.update("DELETE FROM lethe.open_erasures WHERE entry >= ?", agreed);
    tx.update("DELETE FROM lethe.deferrals WHERE entry >= ?", agreed);
    tx.update("DELETE FROM lethe.notes WHERE entry >= ?", agreed);
    tx.update("DELETE FROM lethe.visits WHERE erasure >= ?", agreed);
    Ties.forget(tx);
    ProbeTable.forget(tx);
    Progress.REPORTED.raise(tx, reported);
  }

  private void replay(long from, long until) {
    Bundle.Builder missing = new Bundle.Builder();
    Map<Long, Entry> decisions = new TreeMap<>();
    anchored.forEach(
        from,
        until,
        (bytes, index) -> {
          if (index >= agreed) {
            missing.add(bytes);
          }
          if (Arrays.mismatch(bytes, WRITE_PREFIX) != WRITE_PREFIX.length) {
            decisions.put(index, Entries.decode(bytes));
          }
        });
    decisions.forEach(this::observe);
    // The database has the earlier notes, or has rightly swept them.
    decisions.entrySet().removeIf(e -> e.getKey() < agreed && e.getValue() instanceof Entry.Noted);
    List<Ref> erased =
        decisions.values().stream()
            .flatMap(
                e -> e instanceof Entry.Erased erasure ? erasure.person().stream() : Stream.empty())
            .toList();
    Pepper pepper = store.pepper();
    store
        .db()
        .runExclusive(
            tx -> {
              Ledger ledger = new Ledger(tx);
              ledger.load(erased);
              ledger.ties().load(erased, Ties.Kind.values());
              for (Map.Entry<Long, Entry> decision : decisions.entrySet()) {
                ledger.apply(decision.getKey(), decision.getValue(), null);
              }
              ledger.flush();
              if (Head.read(tx).logSize() < until) {
                LogTable.append(tx, pepper, missing);
              }
            });
  }

  private void observe(long index, Entry entry) {
    if (index >= agreed) {
      results.observe(index, entry);
    }
    if (entry instanceof Entry.Erasure erasure) {
      unlogged.remove(ByteBuffer.wrap(name(erasure.from())));
    }
    if (entry instanceof Entry.Committed commit) {
      observe(index, commit);
    } else if (entry instanceof Entry.Gap gap) {
      cursors.computeIfPresent(
          gap.from().partition(),
          (part, at) ->
              new Offsets.Cursor(
                  part, at.topicId(), gap.from().offset() + gap.records(), at.clearUntil()));
    } else if (entry instanceof Entry.ErasedPart part) {
      partsOfCommit.add(part);
      histories.named(part.ids());
    } else if (entry instanceof Entry.Deferred deferred) {
      histories.named(deferred.ids());
    } else if (entry instanceof Entry.Restored earlier) {
      histories.restored(index, earlier, lastFence);
    } else if (entry instanceof Entry.Signers announced) {
      signers = String.join(" ", announced.keys());
    } else if (entry instanceof Entry.Source source) {
      sources.add(source);
    } else if (entry instanceof Entry.Destroyed) {
      destroyedAt = index;
    }
  }

  private void observe(long index, Entry.Committed commit) {
    logged.put(commit.fence(), commit.batch());
    lastFence = commit.fence();
    if (visible.getOrDefault(commit.fence(), 0L) >= commit.batch()) {
      backupFence = commit.fence();
      backupBatch = commit.batch();
    }
    // A commit that moved no offset is an expiry's, which the job does again by itself, or an
    // earlier restore's, whose writes are copies of others.
    if (!commit.next().isEmpty()) {
      lastCommitMs = Entries.epochMs(commit.at());
      if (index >= accounted && visible.getOrDefault(commit.fence(), 0L) < commit.batch()) {
        lacking.add(new Lacking(commitStart, index, commit.topics()));
        lackingParts.addAll(partsOfCommit);
        lacksClearInput |= !commit.clear().isEmpty();
      }
    }
    commitStart = index + 1;
    partsOfCommit.clear();
    Map<InputPartition, Long> clear =
        commit.clear().stream().collect(Collectors.toMap(Place::partition, Place::offset));
    for (Place next : commit.next()) {
      InputPartition part = next.partition();
      String topicId = requireNonNull(commit.topics().get(part.lane()));
      Offsets.Cursor before = cursors.get(part);
      long clearBefore =
          before != null && before.topicId().equals(topicId) ? before.clearUntil() : 0;
      cursors.put(
          part,
          new Offsets.Cursor(part, topicId, next.offset(), clear.getOrDefault(part, clearBefore)));
    }
  }

  private static byte[] name(Place place) {
    return place.toString().getBytes(UTF_8);
  }

  private void settle(Tx tx) throws SQLException {
    // What the database published and the anchored log lacks is hidden again, and read again.
    for (Map.Entry<Long, Long> attempt : visible.entrySet()) {
      long fence = attempt.getKey();
      Attempts.publish(tx, fence, Math.min(attempt.getValue(), logged.getOrDefault(fence, 0L)));
    }
    if (lacksClearInput) {
      // The log does not say whose it was.
      ClearSubjects.mark(tx, List.of(Ref.NOBODY));
    }
    tx.update("UPDATE lethe.head SET signers = ? WHERE id = 1", signers);
    Sources.replace(tx, sources);
    if (destroyedAt >= 0) {
      Destruction.markDestroyed(tx, destroyedAt);
    }
  }
}
