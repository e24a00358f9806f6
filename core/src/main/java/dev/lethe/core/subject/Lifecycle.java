package dev.lethe.core.subject;

import dev.lethe.core.command.Reason;
import dev.lethe.core.input.Lane;
import dev.lethe.core.input.Origin;
import java.util.Optional;

/**
 * Where a subject stands, and the rules that move them. The subject operator applies these at
 * stream speed, and the committer applies them again to what the database holds.
 *
 * @param generation keys of lower generations are destroyed
 * @param receivedAtMs when the latest erasure was received
 * @param sentAtMs when the latest erasure was sent to Kafka
 */
public record Lifecycle(long generation, boolean erased, long receivedAtMs, long sentAtMs) {
  /** A subject who was never erased. */
  public static final Lifecycle NEW = new Lifecycle(0, false, Long.MIN_VALUE, Long.MIN_VALUE);

  private static final Optional<Reason> ERASED =
      Optional.of(new Reason("subject-erased", "the subject is erased; send reopen first"));
  private static final Optional<Reason> PREDATES =
      Optional.of(
          new Reason("predates-erasure", "the write is older than the subject's last erasure"));

  /** Returns why a write may not be stored, or nothing if it may. */
  public Optional<Reason> refusal(Request.Write write) {
    if (erased) {
      return ERASED;
    }
    Origin origin = write.origin();
    // Within one millisecond, only the commands topic shows which came first.
    boolean sentBefore =
        origin.place().partition().lane() == Lane.COMMANDS
            ? origin.sentAtMs() < sentAtMs
            : origin.sentAtMs() <= sentAtMs;
    Long timeMs = write.timeMs();
    return sentBefore || (timeMs != null && timeMs < receivedAtMs) ? PREDATES : Optional.empty();
  }

  /** Returns the lifecycle after a command that is not a repeat of an earlier one. */
  public Lifecycle after(Request.Change change) {
    if (change instanceof Request.Erase erase) {
      // An attempt that failed may have made keys for generations it never committed. Every
      // attempt's fence is above all of those, so this erasure destroys them too.
      long next = erased ? generation : Math.max(generation + 1, erase.origin().fence());
      return erasedAt(next, erase.receivedAtMs(), erase.origin().sentAtMs());
    }
    return reopened();
  }

  public Lifecycle erasedAt(long nextGeneration, long receivedMs, long sentMs) {
    return new Lifecycle(
        nextGeneration, true, Math.max(receivedAtMs, receivedMs), Math.max(sentAtMs, sentMs));
  }

  public Lifecycle reopened() {
    return new Lifecycle(generation, false, receivedAtMs, sentAtMs);
  }
}
