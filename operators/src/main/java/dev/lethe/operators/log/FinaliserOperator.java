package dev.lethe.operators.log;

import dev.lethe.operators.flink.WorkerOperator;
import dev.lethe.store.Backends;
import dev.lethe.store.finality.Finaliser;
import java.time.Duration;

/** Rotates the keyring and logs final entries. Its input is the anchored tree's size. */
public final class FinaliserOperator extends WorkerOperator<Long, Void> {
  private static final long serialVersionUID = 1L;

  public FinaliserOperator(Backends backends) {
    super(backends, Duration.ofMillis(200));
  }

  @Override
  protected Worker<Long> worker() {
    Finaliser finaliser = new Finaliser(store);
    return following(finaliser::step);
  }
}
