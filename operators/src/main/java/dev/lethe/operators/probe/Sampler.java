package dev.lethe.operators.probe;

import dev.lethe.core.subject.Decision;
import dev.lethe.operators.flink.Initializer;
import dev.lethe.operators.flink.Metrics;
import dev.lethe.store.probe.Probe;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichFlatMapFunction;
import org.apache.flink.metrics.Counter;
import org.apache.flink.util.Collector;

/** Picks writes at random. It runs in the writes' own thread, so it sheds before the network. */
final class Sampler extends RichFlatMapFunction<Decision, Probe> {
  private static final long serialVersionUID = 1L;
  private static final long LEAST_GAP_NANOS = Duration.ofMillis(20).toNanos();

  private final double rate;
  private transient Counter shed;
  private transient long nextNanos;

  Sampler(double rate) {
    this.rate = rate;
  }

  @Initializer
  @Override
  public void open(OpenContext context) {
    shed = getRuntimeContext().getMetricGroup().counter(Metrics.PROBES_SHED);
    nextNanos = System.nanoTime();
  }

  @Override
  public void flatMap(Decision decision, Collector<Probe> out) {
    if (decision instanceof Decision.Stored write
        && ThreadLocalRandom.current().nextDouble() < rate) {
      long nowNanos = System.nanoTime();
      if (nowNanos - nextNanos < 0) {
        shed.inc();
      } else {
        nextNanos = nowNanos + LEAST_GAP_NANOS;
        out.collect(Probe.Sampled.of(write.row()));
      }
    }
  }
}
