package dev.lethe.store;

import dev.lethe.core.LetheException;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;

/** Waiting that an interrupt ends with an exception. */
public final class Pause {
  private Pause() {}

  public static void sleep(Duration duration) {
    try {
      Thread.sleep(duration.toMillis());
    } catch (InterruptedException e) {
      throw interrupted(e);
    }
  }

  /** Returns a future's value. Its failure is reported as a failure to do {@code what}. */
  public static <T> T join(Future<T> future, String what) {
    try {
      return future.get();
    } catch (InterruptedException e) {
      throw interrupted(e);
    } catch (ExecutionException e) {
      Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
      throw new LetheException("could not " + what + ": " + cause.getMessage(), cause);
    }
  }

  private static LetheException interrupted(InterruptedException e) {
    Thread.currentThread().interrupt();
    return new LetheException("interrupted", e);
  }
}
