package dev.lethe.store.restore;

import static java.util.Objects.requireNonNull;

import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.entry.Scope;
import dev.lethe.core.input.InputPartition;
import dev.lethe.core.input.Lane;
import dev.lethe.core.input.Place;
import dev.lethe.core.merkle.TiledLog;
import dev.lethe.core.subject.Bars;
import dev.lethe.core.subject.Decision;
import dev.lethe.core.subject.Decoder;
import dev.lethe.core.subject.MemoryRow;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.Ref;
import dev.lethe.core.subject.Request;
import dev.lethe.core.subject.SubjectKey;
import dev.lethe.store.Store;
import dev.lethe.store.attempt.Notices;
import dev.lethe.store.commit.Chunk;
import dev.lethe.store.commit.Prepared;
import dev.lethe.store.kafka.Layout;
import dev.lethe.store.kafka.PartitionReader;
import dev.lethe.store.keyring.Tombstone;
import dev.lethe.store.subject.BarTable;
import dev.lethe.store.subject.Deferral;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/** Reads the writes that a backup lacks from Kafka again, and stages those that may come back. */
final class WriteRecovery {
  static final long BATCH = 0;
  private static final int ENTRIES_PER_WINDOW = 100_000;
  private static final int WRITES_PER_FETCH = 500;

  private record Wanted(long index, Entry.Stored entry) {}

  private record Found(Request.Write write, Wanted wanted) {
    Owner owner() {
      return new Owner(write.holder(), wanted.entry().generation());
    }
  }

  private final Store store;
  private final long fence;
  private final TiledLog anchored;
  private final Layout layout;
  private final Decoder decoder;
  private final Histories histories;

  /** The log index of each holder's latest forget that waits for a hold. */
  private final Map<Ref, Long> toForget = new HashMap<>();

  private final Map<InputPartition, TreeMap<Long, Wanted>> window = new HashMap<>();
  private final SortedSet<Long> missing = new TreeSet<>();
  private final List<Found> found = new ArrayList<>();
  private final List<Prepared> staged = new ArrayList<>();
  private final List<long[]> lost = new ArrayList<>();
  private final Map<Long, Boolean> forgets = new HashMap<>();
  private final Overwritten overwritten;
  private long lacked;
  private long recovered;
  private long erased;

  WriteRecovery(Store store, long fence, TiledLog anchored, Histories histories) {
    this.store = store;
    this.fence = fence;
    this.anchored = anchored;
    this.overwritten = new Overwritten(fence);
    this.layout = store.kafka().layout();
    this.decoder = store.decoder();
    this.histories = histories;
    Deferral.forEach(
        store.db(),
        deferral ->
            deferral
                .entry()
                .ids()
                .forEach(memory -> toForget.put(memory.holder(), deferral.index())));
  }

  /** Takes up the writes whose rows the backup has, and no key opens. They are the earliest. */
  void recoverSevered(Set<ByteBuffer> hashes) {
    if (hashes.isEmpty()) {
      return;
    }
    List<Wanted> ofCommit = new ArrayList<>();
    anchored.forEach(
        0,
        anchored.checkpoint().size(),
        (bytes, index) -> {
          Entry entry = Entries.decode(bytes);
          if (entry instanceof Entry.Stored write
              && hashes.remove(ByteBuffer.wrap(write.sha256()))) {
            ofCommit.add(new Wanted(index, write));
          } else if (entry instanceof Entry.Committed commit) {
            ofCommit.forEach(wanted -> want(wanted, commit.topics()));
            ofCommit.clear();
            readIfFull();
          }
        });
    // No entry has these, so the rows were damaged.
    lacked += hashes.size();
  }

  void recover(LogReplay.Lacking commit) {
    anchored.forEach(
        commit.from(),
        commit.until(),
        (bytes, index) -> {
          if (Entries.decode(bytes) instanceof Entry.Stored write) {
            want(new Wanted(index, write), commit.topicIds());
          }
        });
    readIfFull();
  }

  /** Returns what was staged. It moves no offset, since the log already accounts for them. */
  Prepared finish() {
    readWindow();
    return new Prepared(
        fence,
        staged.stream().flatMap(part -> part.chunks().stream()).toList(),
        staged.stream().flatMap(part -> part.bundles().stream()).toList(),
        List.of(),
        Map.of(),
        false,
        Notices.NOTHING_AT_HAND);
  }

  /** Returns the log indexes of the writes that did not come back, as inclusive ranges. */
  List<long[]> lost() {
    return lost;
  }

  Overwritten overwritten() {
    return overwritten;
  }

  Entry.Restored report(long keysLost, long notesLost, LogReplay replay) {
    return new Entry.Restored(
        Entries.now(),
        lacked,
        recovered,
        erased,
        lacked - recovered - erased,
        keysLost,
        notesLost,
        replay.unlogged(),
        replay.backupFence(),
        replay.backupBatch());
  }

  private void want(Wanted wanted, Map<Lane, String> topicIds) {
    lacked++;
    missing.add(wanted.index());
    Place from = wanted.entry().from();
    InputPartition part = from.partition();
    if (layout.topicId(part).equals(topicIds.get(part.lane()))
        && layout.partitions().contains(part)) {
      window.computeIfAbsent(part, unused -> new TreeMap<>()).put(from.offset(), wanted);
    }
  }

  private void readIfFull() {
    if (missing.size() >= ENTRIES_PER_WINDOW) {
      readWindow();
    }
  }

  private void readWindow() {
    Map<InputPartition, Long> starts = store.kafka().starts(layout.partitions());
    Map<InputPartition, Long> ends = store.kafka().ends(layout.partitions());
    try (PartitionReader reader = store.kafka().reader()) {
      window.forEach(
          (part, wanted) ->
              reader.read(
                  part,
                  Math.max(wanted.firstKey(), requireNonNull(starts.get(part))),
                  Math.min(wanted.lastKey() + 1, requireNonNull(ends.get(part))),
                  record -> consider(part, wanted.get(record.offset()), record)));
    }
    stageFound();
    for (long index : missing) {
      if (!lost.isEmpty() && lost.get(lost.size() - 1)[1] == index - 1) {
        lost.get(lost.size() - 1)[1] = index;
      } else {
        lost.add(new long[] {index, index});
      }
    }
    missing.clear();
    window.clear();
  }

  private void consider(
      InputPartition part, @Nullable Wanted wanted, ConsumerRecord<byte[], byte[]> record) {
    // The timestamp guards against a Kafka that was itself restored, and has reused the offset.
    if (wanted == null || wanted.entry().sentMs() != record.timestamp()) {
      return;
    }
    Place place = new Place(part, record.offset());
    if (decoder.decode(fence, place, record.timestamp(), record.key() != null, record.value())
        instanceof Request.Write write) {
      missing.remove(wanted.index());
      found.add(new Found(write, wanted));
      if (found.size() >= WRITES_PER_FETCH) {
        stageFound();
      }
    }
  }

  private void stageFound() {
    Set<Ref> refs = new HashSet<>();
    found.forEach(f -> refs.add(f.write().holder()));
    found.forEach(
        f -> refs.addAll(f.write().others().isEmpty() ? List.of() : f.write().subjects()));
    Map<Ref, Tombstone> tombstones = store.db().get(tx -> Tombstone.read(tx, refs));
    Map<Ref, Bars> bars = store.db().get(tx -> BarTable.read(tx, refs));
    List<Found> alive =
        found.stream()
            .filter(
                f ->
                    Tombstone.lifecycle(tombstones, f.owner().ref()).generation()
                        == f.owner().generation())
            .toList();
    erased += found.size() - alive.size();
    found.clear();
    Map<Owner, SubjectKey> keys =
        store.keyring().obtain(fence, alive.stream().map(Found::owner).collect(Collectors.toSet()));
    Chunk chunk = new Chunk(store.policy(), fence, BATCH);
    for (Found f : alive) {
      SubjectKey key = requireNonNull(keys.get(f.owner()));
      Request.Write write = f.write();
      UUID digest = key.digest(write.memoryId());
      if (wasErasedLater(f, digest, bars)) {
        erased++;
        if (write.memoryId() != null) {
          overwritten.add(f.owner(), digest, write.effectiveTimeMs(), f.wanted().index());
        }
      } else if (mayBeForgotten(f, key, bars)) {
        missing.add(f.wanted().index());
      } else {
        recovered++;
        MemoryRow row =
            key.encrypt(
                digest,
                fence,
                BATCH,
                f.wanted().index(),
                write.effectiveTimeMs(),
                write.plaintext());
        chunk.add(
            Decision.Stored.of(write, key, row, write.memoryId() != null, Notices.NOTHING_AT_HAND));
      }
    }
    keys.values().forEach(SubjectKey::close);
    staged.add(chunk.stage(store.db()));
  }

  private boolean wasErasedLater(Found found, UUID digest, Map<Ref, Bars> bars) {
    Request.Write write = found.write();
    return Stream.concat(Stream.of(write.holder()), write.subjects().stream())
        .flatMap(ref -> bars.getOrDefault(ref, Bars.NONE).against(write, digest, store.pepper()))
        .anyMatch(bar -> bar.entry() > found.wanted().index());
  }

  /**
   * A forgotten id is known only by its digest under a key. With that lost, it may be any. After a
   * restore, a forget may have met another key than the write's, or no such memory in a group.
   */
  private boolean mayBeForgotten(Found found, SubjectKey key, Map<Ref, Bars> bars) {
    Request.Write write = found.write();
    if (write.memoryId() == null) {
      return false;
    }
    long index = found.wanted().index();
    if (!Arrays.equals(key.pseudonym(), found.wanted().entry().subject())
        && (toForget.containsKey(write.holder()) || hasForget(write.holder(), index, bars))) {
      return true;
    }
    long end = histories.end(index);
    return end < Long.MAX_VALUE
        && write.subjects().stream()
            .anyMatch(ref -> toForget.getOrDefault(ref, 0L) > end || hasForget(ref, end, bars));
  }

  private boolean hasForget(Ref ref, long after, Map<Ref, Bars> bars) {
    return bars.getOrDefault(ref, Bars.NONE).byTag().values().stream()
        .filter(bar -> bar.entry() > after)
        .anyMatch(bar -> forgets.computeIfAbsent(bar.entry(), this::isForget));
  }

  private boolean isForget(long index) {
    return Entries.decode(anchored.entry(index)) instanceof Entry.ErasedPart e
        && e.scope() == Scope.MEMORY;
  }
}
