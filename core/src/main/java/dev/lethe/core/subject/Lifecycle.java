package dev.lethe.core.subject;

import dev.lethe.core.command.Reason;
import dev.lethe.core.input.Lane;
import dev.lethe.core.input.Origin;
import java.util.Optional;

/**
 * Where a subject stands, and which of their writes that refuses. The same rules bar a purpose or a
 * memory id that was erased on its own.
 *
 * @param generation keys of lower generations are destroyed
 * @param receivedAtMs when the latest erasure was received
 * @param sentAtMs when the latest erasure was sent to Kafka
 */
public record Lifecycle(long generation, boolean erased, long receivedAtMs, long sentAtMs) {
  /** A subject who was never erased. */
  public static final Lifecycle NEW = new Lifecycle(0, false, Long.MIN_VALUE, Long.MIN_VALUE);

  public static final Reason ERASED =
      new Reason("subject-erased", "the subject is erased; send reopen first");
  private static final Reason PREDATES =
      new Reason("predates-erasure", "the write is older than an erasure that covers it");

  /** Returns why a write may not be stored, or nothing if it may. */
  public Optional<Reason> refusal(Request.Write write) {
    if (erased) {
      return Optional.of(ERASED);
    }
    Origin origin = write.origin();
    // Within one millisecond, only the commands topic shows which came first.
    boolean sentBefore =
        origin.place().partition().lane() == Lane.COMMANDS
            ? origin.sentAtMs() < sentAtMs
            : origin.sentAtMs() <= sentAtMs;
    Long timeMs = write.timeMs();
    return sentBefore || (timeMs != null && timeMs < receivedAtMs)
        ? Optional.of(PREDATES)
        : Optional.empty();
  }

  /**
   * Returns the generation that an erasure leads to.
   *
   * @param floor the erasing attempt's fence. An attempt that failed, or a database that was lost,
   *     may have made keys for generations that never counted; a fence is above all of those
   */
  public long nextGeneration(long floor) {
    return Math.max(generation + 1, floor);
  }

  public Lifecycle erasedAt(long nextGeneration, long receivedMs, long sentMs) {
    return new Lifecycle(
        nextGeneration, true, Math.max(receivedAtMs, receivedMs), Math.max(sentAtMs, sentMs));
  }

  public Lifecycle reopened() {
    return new Lifecycle(generation, false, receivedAtMs, sentAtMs);
  }
}
