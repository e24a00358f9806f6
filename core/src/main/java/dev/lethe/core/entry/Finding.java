package dev.lethe.core.entry;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import org.jspecify.annotations.Nullable;

/**
 * What a probe found. docs/probes.md explains each outcome and cause.
 *
 * @param cause why there are no scores
 * @param attempt present if the subject was erased
 */
@JsonInclude(Include.NON_NULL)
public record Finding(
    String outcome, @Nullable String cause, @Nullable Scores scores, @Nullable Attempt attempt) {
  /** A living subject's vector was inverted. */
  public static final String MEASURED = "measured";

  /** An erased subject's key or ciphertext opened. */
  public static final String RECOVERED = "recovered";

  /** An erased subject's ciphertext was found, and no key opened it. */
  public static final String NOTHING_OPENED = "nothing-opened";

  /** Not even ciphertext of an erased subject was found. */
  public static final String NOTHING_FOUND = "nothing-found";

  public static final String NOT_RUN = "not-run";

  /**
   * How near the best text found came to a vector, as a cosine.
   *
   * @param control the same for a vector of noise
   */
  public record Scores(String model, int steps, int beam, double score, double control) {
    /** Keeps tenths only. An exact cosine would let anyone confirm a guess at the text. */
    public Scores {
      score = Math.round(score * 10) / 10.0;
      control = Math.round(control * 10) / 10.0;
    }
  }

  /**
   * What was tried against an erasure.
   *
   * @param stage the erasure's, at the time
   * @param keys how many wrapped keys of the subject's were found and tried
   */
  public record Attempt(long erasure, String stage, int ciphertexts, int keys) {}

  public static Finding notRun(String cause) {
    return new Finding(NOT_RUN, cause, null, null);
  }
}
