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
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.apache.flink.api.common.state.ValueState;
import org.apache.flink.api.common.state.ValueStateDescriptor;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.util.function.ThrowingRunnable;
import org.jspecify.annotations.Nullable;

/**
 * Subjects at hand, in front of keyed state and the database. The cache is bounded and expires.
 *
 * <p>State from an earlier attempt is never trusted as it is. At a subject's first request, their
 * lifecycle is read from the database, and their digests are caught up from where the state ends.
 */
final class Residents implements AutoCloseable {
  private static final int CAPACITY = 200_000;
  private static final Duration EXPIRY = Duration.ofMinutes(5);

  private final AbstractStreamOperator<?> operator;
  private final Database db;
  private final ValueState<SubjectState> state;
  private final Digests digests;

  /** Oldest first. */
  private final Map<Ref, Resident> cache = new LinkedHashMap<>();

  private final List<Resident> dirty = new ArrayList<>();
  private @Nullable Map<Long, Long> published;

  Residents(AbstractStreamOperator<?> operator, Database db) {
    this.operator = operator;
    this.db = db;
    this.state =
        operator
            .getRuntimeContext()
            .getState(
                new ValueStateDescriptor<>(
                    "subject", new CodecSerializer<>(new SubjectStateCodec())));
    this.digests = new Digests(operator, this::isLive);
  }

  @Nullable Resident get(Ref ref) {
    return cache.get(ref);
  }

  /** Brings subjects in, with one round of queries for all that keyed state cannot answer. */
  void load(Set<Ref> refs, long fence) throws Exception {
    Map<Ref, Optional<SubjectState>> unsure = new HashMap<>();
    for (Ref ref : refs) {
      operator.setCurrentKey(ref);
      SubjectState stored = state.value();
      if (stored != null && stored.fence() == fence) {
        cache.put(ref, new Resident(ref, stored.lifecycle(), stored.memories()));
      } else {
        unsure.put(ref, Optional.ofNullable(stored));
      }
    }
    if (!unsure.isEmpty()) {
      reload(unsure);
    }
  }

  /** Counts a memory, and returns whether it is new to its subject. */
  boolean count(Resident subject, long generation, UUID digest) throws Exception {
    operator.setCurrentKey(subject.ref);
    boolean added = digests.add(generation, digest);
    if (added) {
      subject.memories++;
    }
    touch(subject);
    return added;
  }

  /** Forgets an erased generation's key and memories. */
  void erase(Resident subject, long generation) throws Exception {
    operator.setCurrentKey(subject.ref);
    digests.discard(generation, subject.memories);
    subject.memories = 0;
    subject.dropKey();
  }

  void touch(Resident subject) {
    if (!subject.dirty) {
      subject.dirty = true;
      dirty.add(subject);
    }
  }

  /** Writes all changes to keyed state, and lets go of subjects who are too many or too old. */
  void save(long fence, long batch) throws Exception {
    for (Resident subject : dirty) {
      operator.setCurrentKey(subject.ref);
      state.update(new SubjectState(fence, batch, subject.lifecycle, subject.memories));
      subject.dirty = false;
    }
    dirty.clear();
    long now = System.nanoTime();
    for (Iterator<Resident> oldest = cache.values().iterator(); oldest.hasNext(); ) {
      Resident subject = oldest.next();
      if (cache.size() <= CAPACITY && now - subject.loadedAtNanos < EXPIRY.toNanos()) {
        break;
      }
      subject.dropKey();
      oldest.remove();
    }
  }

  /** Says whether it has grown well past its bound since the last {@link #save}. */
  boolean isOverfull() {
    return cache.size() > CAPACITY + CAPACITY / 4;
  }

  @Override
  public void close() {
    cache.values().forEach(Resident::dropKey);
  }

  private void reload(Map<Ref, Optional<SubjectState>> unsure) throws Exception {
    if (published == null) {
      published = db.get(Attempts::published);
    }
    Map<Ref, Tombstone> tombstones = db.get(tx -> Tombstone.read(tx, unsure.keySet()));
    List<Memories.KnownThrough> known = new ArrayList<>();
    for (Map.Entry<Ref, Optional<SubjectState>> entry : unsure.entrySet()) {
      Ref ref = entry.getKey();
      Resident subject = new Resident(ref, Tombstone.lifecycle(tombstones, ref), 0);
      Owner owner = new Owner(ref, subject.lifecycle.generation());
      SubjectState stored = entry.getValue().orElse(null);
      if (stored != null
          && stored.lifecycle().generation() == owner.generation()
          && stored.batch() < published.getOrDefault(stored.fence(), 0L)) {
        subject.memories = stored.memories();
        known.add(new Memories.KnownThrough(owner, stored.fence(), stored.batch()));
      } else {
        if (stored != null) {
          operator.setCurrentKey(ref);
          digests.reset(stored.lifecycle().generation());
          digests.reset(owner.generation());
        }
        known.add(new Memories.KnownThrough(owner, 0, 0));
      }
      cache.put(ref, subject);
      touch(subject);
    }
    db.run(
        tx ->
            Memories.digestsAfter(
                tx,
                known,
                (ref, digest) -> {
                  Resident subject = requireNonNull(cache.get(ref));
                  ThrowingRunnable.unchecked(
                          () -> count(subject, subject.lifecycle.generation(), digest))
                      .run();
                }));
  }

  /** A restore can undo an erasure that was never anchored, after its sweep was scheduled. */
  private boolean isLive(long generation) throws IOException {
    Resident subject = cache.get((Ref) operator.getCurrentKey());
    SubjectState stored = state.value();
    Lifecycle lifecycle =
        subject != null ? subject.lifecycle : stored == null ? null : stored.lifecycle();
    return lifecycle != null && lifecycle.generation() == generation;
  }
}
