package dev.lethe.operators.flink;

import dev.lethe.core.IntegrityException;
import dev.lethe.store.HaltException;
import org.apache.flink.runtime.execution.SuppressRestartsException;

/** Tells Flink which failures a restart cannot mend. */
public final class Failures {
  private Failures() {}

  /** Says whether a failure needs an operator: a halt, or stored bytes that fail their check. */
  static boolean isLasting(Throwable failure) {
    return failure instanceof HaltException || failure instanceof IntegrityException;
  }

  /** Returns the exception to throw at Flink for a failure. */
  public static RuntimeException forFlink(Throwable failure) {
    if (isLasting(failure)) {
      return new SuppressRestartsException(failure);
    }
    return failure instanceof RuntimeException unchecked
        ? unchecked
        : new IllegalStateException(failure);
  }
}
