package dev.lethe.sinks;

import dev.lethe.core.command.Outcome;
import dev.lethe.core.command.Result;
import dev.lethe.core.command.Stage;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.subject.Pepper;
import dev.lethe.operators.flink.Metrics;
import dev.lethe.store.Store;
import dev.lethe.store.log.LogTable;
import java.time.Duration;
import java.time.Instant;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.Histogram;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.runtime.metrics.DescriptiveStatisticsHistogram;

/**
 * Counts results and times erasures as they are reported. Behind the committer, a replay is not
 * counted twice, and the time is what the sender saw.
 */
final class ResultMetrics {
  private static final int SAMPLES = 128;

  private record Kind(Outcome outcome, String code) {}

  private final Store store;
  private final MetricGroup group;
  private final Map<Kind, Counter> counters = new HashMap<>();
  private final Map<Stage, Histogram> latencies = new EnumMap<>(Stage.class);

  ResultMetrics(Store store, MetricGroup group) {
    this.store = store;
    this.group = group;
  }

  void sent(List<byte[]> results) {
    Map<Stage, Long> oldest = new EnumMap<>(Stage.class);
    for (byte[] json : results) {
      Result result = Result.parse(json);
      counters.computeIfAbsent(new Kind(result.outcome(), code(result)), this::counter).inc();
      if (result.outcome() == Outcome.ERASED
          && result.stage() != null
          && result.certificate() != null) {
        oldest.merge(result.stage(), result.certificate(), Math::min);
      }
    }
    // One erasure stands for its batch, since reading each one's entry would cost more than
    // sending.
    oldest.forEach(this::time);
  }

  private void time(Stage stage, long erasure) {
    Instant now = Instant.now();
    Pepper pepper = store.pepper();
    if (store.db().get(tx -> LogTable.entry(tx, pepper, erasure)) instanceof Entry.Erased entry) {
      Instant committed = Instant.parse(entry.committedAt());
      record(stage, committed, now);
      if (stage == Stage.ANCHORED) {
        record(Stage.SHREDDED, Instant.parse(entry.sentAt()), committed);
      }
    }
  }

  private void record(Stage stage, Instant from, Instant to) {
    latencies
        .computeIfAbsent(
            stage,
            unused ->
                group
                    .addGroup("stage", stage.wire())
                    .histogram(Metrics.LATENCY_MILLIS, new DescriptiveStatisticsHistogram(SAMPLES)))
        .update(Math.max(0, Duration.between(from, to).toMillis()));
  }

  private Counter counter(Kind kind) {
    return group
        .addGroup("outcome", kind.outcome().wire())
        .addGroup("code", kind.code())
        .counter(Metrics.RESULTS);
  }

  private static String code(Result result) {
    if (result.reason() != null) {
      return result.reason().code();
    }
    return result.stage() == null ? "none" : result.stage().wire();
  }
}
