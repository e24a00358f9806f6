package dev.lethe.operators.subject;

import static java.util.Objects.requireNonNull;

import dev.lethe.core.subject.Bars;
import dev.lethe.core.subject.Decision;
import dev.lethe.core.subject.Lifecycle;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.Ref;
import dev.lethe.operators.codec.SubjectState;
import dev.lethe.operators.codec.SubjectStateCodec;
import dev.lethe.operators.flink.CodecSerializer;
import dev.lethe.store.attempt.Attempts;
import dev.lethe.store.db.Database;
import dev.lethe.store.keyring.Tombstone;
import dev.lethe.store.subject.BarTable;
import dev.lethe.store.subject.Rows;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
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
 * <p>Keyed state is never trusted as it is. At a subject's first request, their lifecycle is read
 * from the database, and a tally from an earlier attempt is caught up from where the state ends. So
 * state need not be written for every checkpoint: only when a pack of digests is full, or a subject
 * leaves the cache.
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

  /** Brings in those who are not at hand, with one round of queries. */
  void load(Set<Ref> refs) throws Exception {
    List<Ref> absent = refs.stream().filter(ref -> !cache.containsKey(ref)).toList();
    if (absent.isEmpty()) {
      return;
    }
    if (published == null) {
      published = db.get(Attempts::published);
    }
    record Known(Map<Ref, Tombstone> tombstones, Map<Ref, Bars> bars) {}
    Known known = db.get(tx -> new Known(Tombstone.read(tx, absent), BarTable.read(tx, absent)));
    List<Rows.Since> gaps = new ArrayList<>();
    for (Ref ref : absent) {
      Lifecycle lifecycle = Tombstone.lifecycle(known.tombstones, ref);
      Tally tally = tally(new Owner(ref, lifecycle.generation()), published, gaps);
      cache.put(ref, new Resident(ref, lifecycle, known.bars.getOrDefault(ref, Bars.NONE), tally));
    }
    // Saved only afterwards, since state says that its tally is complete.
    Set<Resident> changed = new HashSet<>();
    if (!gaps.isEmpty()) {
      db.run(tx -> Rows.digests(tx, gaps, (ref, digest) -> catchUp(ref, digest, changed)));
    }
    for (Resident subject : changed) {
      save(subject);
    }
  }

  /** Counts a memory. */
  void count(Resident subject, UUID digest) throws Exception {
    if (tally(subject, digest)) {
      save(subject);
    }
  }

  /**
   * Lets go of a subject who is to be erased, and returns their count. If a hold saves them, their
   * tally is read from the database again.
   */
  Decision.Count surrender(Resident subject) throws Exception {
    operator.setCurrentKey(subject.ref);
    long memories = subject.tally.takeDistinct(packs);
    if (subject.saved) {
      state.clear();
    }
    subject.dropKey();
    cache.remove(subject.ref);
    return new Decision.Count(subject.lifecycle.generation(), memories);
  }

  /** Lets go of a subject, if they are at hand. */
  void dismiss(Ref ref) throws Exception {
    Resident subject = cache.remove(ref);
    if (subject != null) {
      save(subject);
      subject.dropKey();
    }
  }

  void dismissAll() throws Exception {
    for (Ref ref : List.copyOf(cache.keySet())) {
      dismiss(ref);
    }
  }

  /** Writes a subject to keyed state. */
  private void save(Resident subject) throws Exception {
    operator.setCurrentKey(subject.ref);
    Tally tally = subject.tally;
    tally.store(packs);
    subject.saved = true;
    state.update(
        new SubjectState(
            fence, batch, subject.lifecycle.generation(), tally.stored(), tally.compactAt()));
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

  /** Returns what keyed state has of an owner's tally, and adds to {@code gaps} what it lacks. */
  private @Nullable Tally tally(Owner owner, Map<Long, Long> visible, List<Rows.Since> gaps)
      throws Exception {
    operator.setCurrentKey(owner.ref());
    SubjectState stored = state.value();
    if (stored != null && stored.generation() == owner.generation()) {
      if (stored.fence() == fence) {
        return tallyOf(stored);
      }
      if (stored.batch() < visible.getOrDefault(stored.fence(), 0L)) {
        gaps.add(new Rows.Since(owner, stored.fence(), stored.batch()));
        return tallyOf(stored);
      }
    }
    if (stored != null) {
      packs.clear();
      state.clear();
    }
    gaps.add(new Rows.Since(owner, 0, 0));
    return null;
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
