package dev.lethe.sinks;

import dev.lethe.operators.flink.Initializer;
import dev.lethe.operators.flink.Metrics;
import dev.lethe.operators.flink.StoreOperator;
import dev.lethe.store.Backends;
import dev.lethe.store.commit.Prepared;
import dev.lethe.store.commit.Publisher;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.streaming.runtime.streamrecord.StreamRecord;

/** Phase 2. One transaction for each checkpoint that has anything in it. */
final class Committer extends StoreOperator<Prepared, Long> {
  private static final long serialVersionUID = 1L;

  private transient List<Prepared> prepared;
  private transient long published;
  private transient volatile long lastCommitMillis;

  Committer(Backends backends) {
    super(backends);
  }

  @Initializer
  @Override
  public void open() throws Exception {
    super.open();
    prepared = new ArrayList<>();
    getMetricGroup().gauge(Metrics.COMMIT_MILLIS, () -> lastCommitMillis);
  }

  @Override
  public void processElement(StreamRecord<Prepared> element) {
    prepared.add(element.getValue());
  }

  /**
   * Barriers are aligned, so every writer has sent all of its batches below this id, and no more.
   */
  @Override
  public void prepareSnapshotPreBarrier(long checkpointId) {
    if (prepared.isEmpty()) {
      return;
    }
    long startNanos = System.nanoTime();
    long logSize = Publisher.publish(store, Prepared.join(prepared), published, checkpointId);
    published = checkpointId;
    lastCommitMillis = Duration.ofNanos(System.nanoTime() - startNanos).toMillis();
    prepared.clear();
    emit(logSize);
  }
}
