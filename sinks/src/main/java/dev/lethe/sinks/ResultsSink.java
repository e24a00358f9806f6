package dev.lethe.sinks;

import dev.lethe.operators.flink.WorkerOperator;
import dev.lethe.store.Backends;
import dev.lethe.store.commit.ResultRelay;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Sends results to Kafka. Its input is the anchored tree's size. */
public final class ResultsSink extends WorkerOperator<Long, Void> {
  private static final long serialVersionUID = 1L;

  private transient @Nullable ResultMetrics measured;

  public ResultsSink(Backends backends) {
    super(backends, Duration.ofMillis(500));
  }

  @Override
  protected Worker<Long> worker() {
    if (measured == null) {
      measured = new ResultMetrics(store, getMetricGroup());
    }
    ResultRelay relay = new ResultRelay(store, measured::sent);
    return following(relay::step);
  }
}
