package dev.lethe.operators.log;

import dev.lethe.operators.flink.Initializer;
import dev.lethe.operators.flink.WorkerOperator;
import dev.lethe.store.Backends;
import dev.lethe.store.Pause;
import dev.lethe.store.attempt.EmptyOffsets;
import dev.lethe.store.log.Scrubber;
import java.time.Duration;

/** Measures how far each stage is behind, and looks for tampering and for idle offsets. */
public final class MonitorOperator extends WorkerOperator<Long, Void> {
  private static final long serialVersionUID = 1L;
  private static final Duration INTERVAL = Duration.ofSeconds(1);

  private transient Vitals vitals;

  public MonitorOperator(Backends backends) {
    super(backends, Duration.ZERO);
  }

  @Initializer
  @Override
  public void open() throws Exception {
    // Before the worker's thread starts.
    vitals = new Vitals();
    vitals.register(getMetricGroup());
    super.open();
  }

  @Override
  protected Worker<Long> worker() {
    Scrubber scrubber = new Scrubber(store);
    EmptyOffsets emptyOffsets = new EmptyOffsets(store);
    return inbox -> {
      inbox.clear();
      store.db().run(vitals::measureLog);
      scrubber.step();
      vitals.measureInput(store);
      emptyOffsets.step();
      vitals.measureLock(store);
      Pause.sleep(INTERVAL);
      return true;
    };
  }
}
