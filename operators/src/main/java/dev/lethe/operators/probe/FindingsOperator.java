package dev.lethe.operators.probe;

import dev.lethe.core.entry.Entry;
import dev.lethe.operators.flink.WorkerOperator;
import dev.lethe.store.Backends;
import dev.lethe.store.Pause;
import dev.lethe.store.probe.ProbeLog;
import java.time.Duration;
import java.util.List;

/** Logs what probes found. A command whose result is lost here stays open, and runs again. */
final class FindingsOperator extends WorkerOperator<Entry.ProbeResult, Void> {
  private static final long serialVersionUID = 1L;

  // Appending takes the lock that commits need, so it is done briefly and seldom.
  private static final int RESULTS_PER_TRANSACTION = 200;
  private static final Duration REST = Duration.ofMillis(200);

  FindingsOperator(Backends backends) {
    super(backends, Duration.ofSeconds(5));
  }

  @Override
  protected Worker<Entry.ProbeResult> worker() {
    return inbox -> {
      List<Entry.ProbeResult> results = inbox.stream().limit(RESULTS_PER_TRANSACTION).toList();
      if (results.isEmpty()) {
        return false;
      }
      ProbeLog.append(store, results);
      results.forEach(logged -> inbox.remove());
      Pause.sleep(REST);
      return true;
    };
  }
}
