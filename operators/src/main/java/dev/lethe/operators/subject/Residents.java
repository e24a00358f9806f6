package dev.lethe.operators.subject;

import static java.util.Objects.requireNonNull;

import dev.lethe.core.subject.Lifecycle;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.Ref;
import dev.lethe.operators.codec.SubjectStateCodec;
import dev.lethe.operators.flink.CodecSerializer;
import dev.lethe.store.commit.Attempts;
import dev.lethe.store.db.Database;
import dev.lethe.store.subject.Memories;
import dev.lethe.store.subject.Tombstone;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.flink.api.common.state.ListState;
import org.apache.flink.api.common.state.ListStateDescriptor;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.api.common.typeutils.base.array.LongPrimitiveArraySerializer;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/**
 * Subjects at hand, in front of keyed state and the database. The cache is bounded and expires.
 *
 * <p>State from an earlier attempt is never trusted as it is. At a subject's first request, their
 * lifecycle is read from the database, and their tally is caught up from where the state ends. So
 * state need not be written for every checkpoint: only when a lifecycle changes, a pack of digests
 * is full, or a subject leaves the cache.
 */
final class Residents implements AutoCloseable {
  private static final int CAPACITY = 200_000;
  private static final Duration EXPIRY = Duration.ofMinutes(5);

  private final AbstractStreamOperator<?> operator;
  private final Database db;
  private final ValueState<SubjectState> state;
  private final ListState<long[]> packs;

  /** Oldest first. */
  private final Map<Ref, Resident> cache = new LinkedHashMap<>();

  private @Nullable Map<Long, Long> published;
  private long fence;
  private long batch;

  Residents(AbstractStreamOperator<?> operator, Database db) {
    this.operator = operator;
    this.db = db;
    this.state =
        operator
            .getRuntimeContext()
            .getState(
                new ValueStateDescriptor<>(
                    "subject", new CodecSerializer<>(new SubjectStateCodec())));
    this.packs =
        operator
            .getRuntimeContext()
            .getListState(
                new ListStateDescriptor<>("digests", LongPrimitiveArraySerializer.INSTANCE));
  }

  /** Sets the attempt and the batch that state is written in. */
  void enter(long currentFence, long currentBatch) {
    fence = currentFence;
    batch = currentBatch;
  }

  @Nullable Resident get(Ref ref) {
    return cache.get(ref);
  }

  /** Brings subjects in, with one round of queries for all that keyed state cannot answer. */
  void load(Set<Ref> refs) throws Exception {
    Map<Ref, Optional<SubjectState>> unsure = new HashMap<>();
    for (Ref ref : refs) {
      operator.setCurrentKey(ref);
      SubjectState stored = state.value();
      if (stored != null && stored.fence() == fence) {
        cache.put(ref, new Resident(ref, stored.lifecycle(), tallyOf(stored)));
      } else {
        unsure.put(ref, Optional.ofNullable(stored));
      }
    }
    if (!unsure.isEmpty()) {
      reload(unsure);
    }
  }

  /** Counts a memory. */
  void count(Resident subject, UUID digest) throws Exception {
    if (tally(subject, digest)) {
      save(subject);
    }
  }

  /** Forgets a subject's key and memories, and returns how many those were. */
  long erase(Resident subject) throws Exception {
    operator.setCurrentKey(subject.ref);
    long memories = subject.tally.takeDistinct(packs);
    subject.tally = new Tally();
    subject.dropKey();
    return memories;
  }

  /** Writes a subject to keyed state. */
  void save(Resident subject) throws Exception {
    operator.setCurrentKey(subject.ref);
    Tally tally = subject.tally;
    tally.store(packs);
    state.update(
        new SubjectState(fence, batch, subject.lifecycle, tally.stored(), tally.compactAt()));
  }

  /** Lets go of subjects who are too many or too old. None may be waiting. */
  void evict() throws Exception {
    long now = System.nanoTime();
    for (Iterator<Resident> oldest = cache.values().iterator(); oldest.hasNext(); ) {
      Resident subject = oldest.next();
      if (cache.size() <= CAPACITY && now - subject.loadedAtNanos < EXPIRY.toNanos()) {
        break;
      }
      save(subject);
      subject.dropKey();
      oldest.remove();
    }
  }

  @Override
  public void close() {
    cache.values().forEach(Resident::dropKey);
  }

  /** Returns whether keyed state has changed, so that the subject must be saved to match it. */
  private boolean tally(Resident subject, UUID digest) throws Exception {
    if (!subject.tally.add(digest)) {
      return false;
    }
    operator.setCurrentKey(subject.ref);
    return subject.tally.tidy(packs);
  }

  private void reload(Map<Ref, Optional<SubjectState>> unsure) throws Exception {
    if (published == null) {
      published = db.get(Attempts::published);
    }
    Map<Ref, Tombstone> tombstones = db.get(tx -> Tombstone.read(tx, unsure.keySet()));
    List<Memories.Since> gaps = new ArrayList<>();
    for (Map.Entry<Ref, Optional<SubjectState>> entry : unsure.entrySet()) {
      Ref ref = entry.getKey();
      Lifecycle lifecycle = Tombstone.lifecycle(tombstones, ref);
      Owner owner = new Owner(ref, lifecycle.generation());
      SubjectState stored = entry.getValue().orElse(null);
      if (stored != null
          && stored.lifecycle().generation() == owner.generation()
          && stored.batch() < published.getOrDefault(stored.fence(), 0L)) {
        cache.put(ref, new Resident(ref, lifecycle, tallyOf(stored)));
        gaps.add(new Memories.Since(owner, stored.fence(), stored.batch()));
      } else {
        if (stored != null) {
          operator.setCurrentKey(ref);
          packs.clear();
          state.clear();
        }
        cache.put(ref, new Resident(ref, lifecycle, new Tally()));
        gaps.add(new Memories.Since(owner, 0, 0));
      }
    }
    // Saved only afterwards, since state says that its tally is complete.
    Set<Resident> changed = new HashSet<>();
    db.run(tx -> Memories.digests(tx, gaps, (ref, digest) -> catchUp(ref, digest, changed)));
    for (Resident subject : changed) {
      save(subject);
    }
  }

  private void catchUp(Ref ref, UUID digest, Set<Resident> changed) {
    Resident subject = requireNonNull(cache.get(ref));
    ThrowingRunnable.unchecked(
            () -> {
              if (tally(subject, digest)) {
                changed.add(subject);
              }
            })
        .run();
  }

  private static Tally tallyOf(SubjectState stored) {
    return new Tally(stored.digests(), stored.compactAt());
  }
}
