package dev.lethe.store.probe;

import dev.lethe.core.command.Memory;
import dev.lethe.core.entry.Finding;
import org.jspecify.annotations.Nullable;

/**
 * What a probe has found in storage, before any model has looked at it.
 *
 * @param exhibit what there is to invert
 * @param specimen what to put by for the attempt after an erasure
 */
record Evidence(
    String outcome,
    Exhibit exhibit,
    Finding.@Nullable Attempt attempt,
    @Nullable Specimen specimen) {

  sealed interface Exhibit {}

  /** A vector in clear, and the model that its writer named. */
  record Opened(float[] vector, @Nullable String model) implements Exhibit {
    /** Returns a memory's vector, unless it has none or one without a direction. */
    static Exhibit of(Memory memory) {
      float[] vector = memory.vector();
      for (int i = 0; vector != null && i < vector.length; i++) {
        if (vector[i] != 0) {
          return new Opened(vector, memory.model());
        }
      }
      return new Missing(Cause.NO_VECTOR);
    }
  }

  /** Ciphertext that no key opened. */
  record Closed(byte[] ciphertext) implements Exhibit {}

  record Missing(Cause cause) implements Exhibit {}

  static Evidence none(Cause cause) {
    return new Evidence(Finding.NOT_RUN, new Missing(cause), null, null);
  }

  Finding scored(Finding.Scores scores) {
    return new Finding(outcome, null, scores, attempt);
  }

  /** Whether an erased subject's keys opened is worth logging without a score. */
  Finding unscored(Cause cause) {
    return attempt == null
        ? Finding.notRun(cause.wire())
        : new Finding(outcome, cause.wire(), null, attempt);
  }
}
