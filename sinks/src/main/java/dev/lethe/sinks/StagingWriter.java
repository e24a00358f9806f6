package dev.lethe.sinks;

import dev.lethe.core.subject.Decision;
import dev.lethe.core.subject.Ref;
import dev.lethe.operators.flink.Initializer;
import dev.lethe.operators.flink.Metrics;
import dev.lethe.operators.flink.StoreOperator;
import dev.lethe.store.Backends;
import dev.lethe.store.Pause;
import dev.lethe.store.commit.Chunk;
import dev.lethe.store.commit.Prepared;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.flink.metrics.Counter;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;
import org.apache.flink.util.concurrent.ExecutorThreadFactory;
import org.jspecify.annotations.Nullable;

/** Phase 1. It fills one chunk while its own thread loads the one before. */
final class StagingWriter extends StoreOperator<Decision, Prepared> {
  private static final long serialVersionUID = 1L;
  private static final int MAX_MARKED = 200_000;
  private static final long MAX_REFERRED_BYTES = 4 << 20;

  private transient ExecutorService loader;
  private transient List<Prepared> prepared;

  /** Subjects who are already marked as having clear input. Forgetting one only repeats work. */
  private transient Set<Ref> marked;

  private transient @Nullable Chunk filling;
  private transient @Nullable Future<Prepared> loading;
  private transient long batch;
  private transient long referredBytes;
  private transient Counter stored;
  private transient Counter refused;
  private transient Counter rejected;
  private transient Counter lifecycle;

  StagingWriter(Backends backends) {
    super(backends);
  }

  @Initializer
  @Override
  public void open() throws Exception {
    super.open();
    loader = Executors.newSingleThreadExecutor(new ExecutorThreadFactory("lethe-loader"));
    prepared = new ArrayList<>();
    marked = new HashSet<>();
    stored = getMetricGroup().counter(Metrics.STORED);
    refused = getMetricGroup().counter(Metrics.REFUSED);
    rejected = getMetricGroup().counter(Metrics.REJECTED);
    lifecycle = getMetricGroup().counter(Metrics.LIFECYCLE_COMMANDS);
  }

  @Override
  public void processElement(StreamRecord<Decision> element) {
    Decision decision = element.getValue();
    if (filling == null) {
      filling = new Chunk(store.policy(), decision.origin().fence(), batch);
    }
    filling.add(decision);
    counterFor(decision).inc();
    if (decision.origin().clear() && marked.add(decision.ref())) {
      filling.markClear(decision.ref());
    }
    if (filling.isFull()) {
      handOver();
    }
  }

  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) {
    handOver();
    awaitLoad();
    passOn();
    if (marked.size() > MAX_MARKED) {
      marked.clear();
    }
    batch = checkpointId;
  }

  @Override
  protected void closeStore() {
    if (loading != null) {
      loading.cancel(true);
    }
    if (loader != null) {
      loader.execute(store::close);
      loader.shutdown();
    }
  }

  private Counter counterFor(Decision decision) {
    if (decision instanceof Decision.Stored) {
      return stored;
    } else if (decision instanceof Decision.Refused) {
      return refused;
    }
    return decision instanceof Decision.Rejected ? rejected : lifecycle;
  }

  private void handOver() {
    Chunk full = filling;
    if (full != null) {
      filling = null;
      awaitLoad();
      loading = loader.submit(() -> full.stage(store.db()));
    }
  }

  private void awaitLoad() {
    if (loading != null) {
      Prepared chunk = Pause.join(loading, "load a chunk into the database");
      loading = null;
      prepared.add(chunk);
      referredBytes += chunk.referred().stream().mapToLong(Decision.Referred::bytes).sum();
      // Early, so that a committer that is still busy slows the input down.
      if (referredBytes >= MAX_REFERRED_BYTES) {
        passOn();
      }
    }
  }

  private void passOn() {
    if (!prepared.isEmpty()) {
      emit(Prepared.join(prepared));
      prepared.clear();
      referredBytes = 0;
    }
  }
}
