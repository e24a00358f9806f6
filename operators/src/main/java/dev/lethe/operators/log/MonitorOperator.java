package dev.lethe.operators.log;

import dev.lethe.operators.flink.Metrics;
import dev.lethe.operators.flink.WorkerOperator;
import dev.lethe.store.Backends;
import dev.lethe.store.Head;
import dev.lethe.store.Pause;
import dev.lethe.store.Progress;
import dev.lethe.store.commit.EmptyOffsets;
import dev.lethe.store.db.Tx;
import dev.lethe.store.log.Scrubber;
import dev.lethe.store.subject.OpenErasure;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;

/** Measures the lag of anchoring and finality, and looks for tampering and for idle offsets. */
public final class MonitorOperator extends WorkerOperator<Long, Void> {
  private static final long serialVersionUID = 1L;
  private static final Duration INTERVAL = Duration.ofSeconds(1);
  private static final int MAX_SAMPLES = 100_000;

  private record Sample(long logSize, long atMs) {}

  /**
   * When the oldest unanchored entry was first seen, and the oldest open erasure shredded; or 0.
   */
  private transient volatile long unanchoredSinceMs;

  private transient volatile long unfinalSinceMs;

  public MonitorOperator(Backends backends) {
    super(backends, Duration.ZERO);
  }

  @Override
  public void open() throws Exception {
    super.open();
    getMetricGroup().gauge(Metrics.ANCHOR_LAG_SECONDS, () -> ageSeconds(unanchoredSinceMs));
    getMetricGroup().gauge(Metrics.OLDEST_UNFINAL_SECONDS, () -> ageSeconds(unfinalSinceMs));
  }

  @Override
  protected Worker<Long> worker() {
    Deque<Sample> unanchored = new ArrayDeque<>();
    Scrubber scrubber = new Scrubber(store);
    EmptyOffsets emptyOffsets = new EmptyOffsets(store);
    return inbox -> {
      inbox.clear();
      store.db().run(tx -> measure(tx, unanchored));
      scrubber.step();
      emptyOffsets.step();
      Pause.sleep(INTERVAL);
      return true;
    };
  }

  private void measure(Tx tx, Deque<Sample> unanchored) throws SQLException {
    long size = Head.read(tx).logSize();
    if (unanchored.isEmpty()
        || (unanchored.getLast().logSize() < size && unanchored.size() < MAX_SAMPLES)) {
      unanchored.add(new Sample(size, System.currentTimeMillis()));
    }
    long anchored = Progress.ANCHORED.read(tx);
    while (!unanchored.isEmpty() && unanchored.getFirst().logSize() <= anchored) {
      unanchored.removeFirst();
    }
    unanchoredSinceMs = unanchored.isEmpty() ? 0 : unanchored.getFirst().atMs();
    unfinalSinceMs =
        OpenErasure.between(tx, 0, Long.MAX_VALUE, 1).stream()
            .mapToLong(OpenErasure::shreddedAtMs)
            .sum();
  }

  private static double ageSeconds(long sinceMs) {
    return sinceMs == 0 ? 0 : Math.max(0, System.currentTimeMillis() - sinceMs) / 1000.0;
  }
}
