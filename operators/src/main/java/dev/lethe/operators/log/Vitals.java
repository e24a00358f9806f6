package dev.lethe.operators.log;

import dev.lethe.core.input.InputPartition;
import dev.lethe.core.input.Lane;
import dev.lethe.operators.flink.Metrics;
import dev.lethe.store.Head;
import dev.lethe.store.Installation;
import dev.lethe.store.Progress;
import dev.lethe.store.Store;
import dev.lethe.store.attempt.Offsets;
import dev.lethe.store.db.Tx;
import dev.lethe.store.subject.OpenErasure;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.metrics.MetricGroup;

/**
 * How far each stage is behind, measured from the database, Kafka and the bucket. The gauges give
 * ages from the clock, so they go on rising while a measurement fails.
 */
final class Vitals {
  private static final Duration LOCK_INTERVAL = Duration.ofHours(1);

  /** The open erasures are read whole, so that rests this many times as long as it took. */
  private static final int REST_PER_SCAN = 100;

  private record Open(long count, long firstReceivedMs) {}

  private final Lag anchor = new Lag();
  private final Lag results = new Lag();
  private final Map<InputPartition, Lag> input = new ConcurrentHashMap<>();
  private volatile Map<Lane, Long> backlog = Map.of();
  private volatile Open open = new Open(0, 0);
  private volatile long unfinalSinceMs;
  private volatile Optional<Instant> lockedUntil = Optional.empty();
  private long nextScanMs;
  private long nextLockMs;

  void register(MetricGroup group) {
    group.gauge(Metrics.ANCHOR_LAG_SECONDS, () -> ageSeconds(anchor.sinceMs()));
    group.gauge(Metrics.RESULT_LAG_SECONDS, () -> ageSeconds(results.sinceMs()));
    group.gauge(Metrics.OLDEST_UNFINAL_SECONDS, () -> ageSeconds(unfinalSinceMs));
    group.gauge(Metrics.OLDEST_REQUEST_SECONDS, () -> ageSeconds(open.firstReceivedMs()));
    group.gauge(Metrics.OPEN_ERASURES, () -> open.count());
    group.gauge(
        Metrics.LOCK_SECONDS_LEFT,
        () ->
            lockedUntil
                .map(end -> (double) Instant.now().until(end, ChronoUnit.SECONDS))
                .orElse(Double.NaN));
    for (Lane lane : Lane.values()) {
      MetricGroup ofLane = group.addGroup("lane", lane.wire());
      ofLane.gauge(Metrics.BACKLOG_RECORDS, () -> backlog.getOrDefault(lane, 0L));
      ofLane.gauge(Metrics.INPUT_LAG_SECONDS, () -> inputLagSeconds(lane));
    }
  }

  void measureLog(Tx tx) throws SQLException {
    long nowMs = System.currentTimeMillis();
    long size = Head.read(tx).logSize();
    anchor.observe(size, Progress.ANCHORED.read(tx), nowMs);
    results.observe(size, Progress.REPORTED.read(tx), nowMs);
    unfinalSinceMs =
        OpenErasure.between(tx, 0, Long.MAX_VALUE, 1).stream()
            .mapToLong(OpenErasure::shreddedAtMs)
            .sum();
    if (nowMs >= nextScanMs) {
      long startMs = System.currentTimeMillis();
      open =
          tx.first(
                  "SELECT count(*), min(received_ms) FROM lethe.open_erasures",
                  row -> new Open(row.getLong(1), row.getLong(2)))
              .orElseThrow();
      nextScanMs = startMs + REST_PER_SCAN * (System.currentTimeMillis() - startMs);
    }
  }

  void measureInput(Store store) {
    List<InputPartition> partitions = store.kafka().layout().partitions();
    Map<InputPartition, Long> ends = store.kafka().ends(partitions);
    Map<InputPartition, Long> next = store.db().get(Offsets::next);
    Map<Lane, Long> records = new EnumMap<>(Lane.class);
    input.keySet().retainAll(partitions);
    ends.forEach(
        (partition, end) -> {
          long read = next.getOrDefault(partition, 0L);
          input
              .computeIfAbsent(partition, unused -> new Lag())
              .observe(end, read, System.currentTimeMillis());
          records.merge(partition.lane(), Math.max(0, end - read), Long::sum);
        });
    backlog = records;
  }

  void measureLock(Store store) {
    if (System.currentTimeMillis() >= nextLockMs) {
      // Moved on first: an outage of the bucket must not slow the other measurements down.
      nextLockMs = System.currentTimeMillis() + LOCK_INTERVAL.toMillis();
      lockedUntil = store.exports().lockedUntil(Installation.PEPPER);
    }
  }

  private double inputLagSeconds(Lane lane) {
    return input.entrySet().stream()
        .filter(lag -> lag.getKey().lane() == lane)
        .mapToDouble(lag -> ageSeconds(lag.getValue().sinceMs()))
        .max()
        .orElse(0);
  }

  private static double ageSeconds(long sinceMs) {
    return sinceMs == 0 ? 0 : Math.max(0, System.currentTimeMillis() - sinceMs) / 1000.0;
  }
}
