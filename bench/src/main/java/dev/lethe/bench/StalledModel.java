package dev.lethe.bench;

import dev.lethe.core.probe.Scorer;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;

/** An inverter whose model never comes. */
public final class StalledModel implements Scorer.Type {
  static final String NAME = "stalled";

  /** How many jobs have waited for it. */
  static final AtomicLong STALLS = new AtomicLong();

  @Override
  public String name() {
    return NAME;
  }

  @Override
  public Scorer load(Scorer.Setup setup) throws InterruptedException {
    STALLS.incrementAndGet();
    new CountDownLatch(1).await();
    throw new IllegalStateException("nothing opens that latch");
  }
}
