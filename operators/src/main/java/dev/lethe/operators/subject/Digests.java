package dev.lethe.operators.subject;

import dev.lethe.core.subject.Ref;
import dev.lethe.operators.codec.DigestCodec;
import dev.lethe.operators.flink.CodecSerializer;
import java.io.IOException;
import java.util.Iterator;
import java.util.UUID;
import org.apache.flink.api.common.state.MapState;
import org.apache.flink.api.common.state.MapStateDescriptor;
import org.apache.flink.api.common.typeutils.base.BooleanSerializer;
import org.apache.flink.api.common.typeutils.base.LongSerializer;
import org.apache.flink.streaming.api.operators.AbstractStreamOperator;
import org.apache.flink.streaming.api.operators.InternalTimer;
import org.apache.flink.streaming.api.operators.InternalTimerService;
import org.apache.flink.streaming.api.operators.Triggerable;

/**
 * The memories that each subject has, as keyed digests in RocksDB. They keep the count exact, so an
 * erasure never has to look at what it erases. All methods act on the operator's current key.
 */
final class Digests implements Triggerable<Ref, Long> {
  private static final int REMOVALS_PER_TIMER = 5000;
  private static final long TIMER_DELAY_MS = 20;

  private final MapStateDescriptor<UUID, Boolean> descriptor =
      new MapStateDescriptor<>(
          "digests", new CodecSerializer<>(new DigestCodec()), BooleanSerializer.INSTANCE);
  private final AbstractStreamOperator<?> operator;
  private final Liveness liveness;
  private final InternalTimerService<Long> timers;

  /** Says whether a generation of the current key is the one that takes writes. */
  interface Liveness {
    boolean isLive(long generation) throws IOException;
  }

  Digests(AbstractStreamOperator<?> operator, Liveness liveness) {
    this.liveness = liveness;
    this.operator = operator;
    this.timers = operator.getInternalTimerService("digest-sweeps", LongSerializer.INSTANCE, this);
  }

  /** Returns whether the digest is new. */
  boolean add(long generation, UUID digest) throws Exception {
    MapState<UUID, Boolean> digests = of(generation);
    if (digests.contains(digest)) {
      return false;
    }
    digests.put(digest, true);
    return true;
  }

  /** Removes an erased generation's digests, a bounded number now and the rest by timer. */
  void discard(long generation, long count) throws Exception {
    if (count > REMOVALS_PER_TIMER) {
      sweepLater(generation);
    } else if (count > 0) {
      of(generation).clear();
    }
  }

  /** Removes all of a generation's digests now, so that they can be loaded afresh. */
  void reset(long generation) throws Exception {
    of(generation).clear();
  }

  @Override
  public void onProcessingTime(InternalTimer<Ref, Long> timer) throws Exception {
    if (liveness.isLive(timer.getNamespace())) {
      return;
    }
    Iterator<UUID> digests = of(timer.getNamespace()).keys().iterator();
    for (int left = REMOVALS_PER_TIMER; left > 0 && digests.hasNext(); left--) {
      digests.next();
      digests.remove();
    }
    if (digests.hasNext()) {
      sweepLater(timer.getNamespace());
    }
  }

  @Override
  public void onEventTime(InternalTimer<Ref, Long> timer) {
    throw new IllegalStateException("no event-time timer is ever set");
  }

  private void sweepLater(long generation) {
    timers.registerProcessingTimeTimer(generation, timers.currentProcessingTime() + TIMER_DELAY_MS);
  }

  private MapState<UUID, Boolean> of(long generation) throws Exception {
    return operator.getPartitionedState(generation, LongSerializer.INSTANCE, descriptor);
  }
}
