package dev.lethe.operators.log;

import dev.lethe.operators.flink.WorkerOperator;
import dev.lethe.store.Backends;
import dev.lethe.store.Pause;
import dev.lethe.store.subject.Sweeper;
import java.time.Duration;

/** Frees the space of what nobody can read any more. */
public final class SweeperOperator extends WorkerOperator<Long, Void> {
  private static final long serialVersionUID = 1L;

  /** It rests this many times as long as it worked, since nothing waits for it. */
  private static final int REST_PER_WORK = 4;

  public SweeperOperator(Backends backends) {
    super(backends, Duration.ofSeconds(5));
  }

  @Override
  protected Worker<Long> worker() {
    Sweeper sweeper = new Sweeper(store.db());
    return inbox -> {
      inbox.clear();
      long startNanos = System.nanoTime();
      boolean swept = sweeper.step();
      Pause.sleep(Duration.ofNanos(System.nanoTime() - startNanos).multipliedBy(REST_PER_WORK));
      return swept;
    };
  }
}
