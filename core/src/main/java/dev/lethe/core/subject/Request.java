package dev.lethe.core.subject;

import dev.lethe.core.command.Reason;
import dev.lethe.core.input.Origin;
import org.jspecify.annotations.Nullable;

/** A record after decoding: it names its subject by ref alone. */
public sealed interface Request {
  Origin origin();

  /** The key of the stream. */
  Ref ref();

  /**
   * A memory to store. It is in clear, so it travels between operators and rests nowhere.
   *
   * @param timeMs the date that the sender gave it, if any
   */
  record Write(
      Origin origin,
      Ref ref,
      String basis,
      @Nullable Long timeMs,
      @Nullable String memoryId,
      byte[] plaintext)
      implements Request {

    /** Returns the time that decides between versions. */
    public long effectiveTimeMs() {
      return timeMs == null ? origin.sentAtMs() : timeMs;
    }

    @Override
    public String toString() {
      return "Write at " + origin.place();
    }
  }

  /** A command that may change its subject's lifecycle. */
  sealed interface Change extends Request {
    String basis();

    /** The keyed digest of the command's id, if it has one. */
    byte @Nullable [] digest();
  }

  /** An erasure. */
  record Erase(
      Origin origin,
      Ref ref,
      String basis,
      byte @Nullable [] digest,
      long receivedAtMs,
      byte[] sealedSalt)
      implements Change {}

  /** Permission to store memories of an erased subject again. */
  record Reopen(Origin origin, Ref ref, String basis, byte @Nullable [] digest) implements Change {}

  /**
   * Bad input. It follows the same path as the rest, so that its offset is committed too.
   *
   * @param about its subject, or nobody if it could not be parsed
   */
  record Rejected(Origin origin, Ref about, Reason reason) implements Request {
    @Override
    public Ref ref() {
      return new Ref(origin.place().offset(), 0, 0, 0);
    }
  }
}
