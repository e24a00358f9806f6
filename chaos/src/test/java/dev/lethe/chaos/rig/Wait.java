package dev.lethe.chaos.rig;

import dev.lethe.store.Pause;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeoutException;

/** Waits with a limit, so that a system that never recovers fails the run. */
public final class Wait {
  private static final Duration LIMIT = Duration.ofSeconds(90);
  private static final Duration POLL = Duration.ofMillis(100);

  private Wait() {}

  public static void until(String what, Callable<Boolean> condition) throws Exception {
    long deadline = System.nanoTime() + LIMIT.toNanos();
    while (!condition.call()) {
      if (System.nanoTime() - deadline > 0) {
        throw new TimeoutException("waited " + LIMIT.toSeconds() + " s for " + what);
      }
      Pause.sleep(POLL);
    }
  }
}
