package dev.lethe.core.subject;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.Header;
import dev.lethe.core.command.Reason;
import dev.lethe.core.command.Subject;
import dev.lethe.core.input.Origin;
import dev.lethe.core.input.Place;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A record after decoding. It may be in clear, so it travels between tasks and rests nowhere. */
public sealed interface Request {
  Origin origin();

  /** The key of the stream. */
  Ref ref();

  /**
   * A memory to store.
   *
   * @param others the rest of the people whom it is about
   * @param timeMs the date that the sender gave it, if any
   */
  record Write(
      Origin origin,
      Ref ref,
      List<Ref> others,
      String basis,
      @Nullable Long timeMs,
      @Nullable String memoryId,
      @Nullable String purpose,
      @Nullable Long expiresMs,
      byte[] plaintext)
      implements Request {
    /** Returns the time that decides between versions. */
    public long effectiveTimeMs() {
      return timeMs == null ? origin.sentAtMs() : timeMs;
    }

    /** Returns everyone whom it is about. */
    public List<Ref> subjects() {
      return Stream.concat(Stream.of(ref), others.stream()).toList();
    }

    /** Returns whose key it is stored under: its subject's, or that of the group of them. */
    public Ref holder() {
      return others.isEmpty() ? ref : Ref.group(subjects());
    }

    @Override
    public String toString() {
      return "Write at " + origin.place();
    }
  }

  /**
   * The erasure of a whole person.
   *
   * @param subject the id, for other stores to look them up by
   * @param digest the keyed digest of the command's id, if it has one
   */
  record Erase(
      Origin origin,
      Ref ref,
      Subject subject,
      String basis,
      byte @Nullable [] digest,
      long receivedAtMs,
      byte[] sealedSalt)
      implements Request {
    public static Erase of(Origin origin, Pepper pepper, Pepper.Identity who, Header header) {
      return new Erase(
          origin,
          who.ref(),
          header.subject(),
          header.basis(),
          who.requestDigest("erase", header.id()),
          Objects.requireNonNullElse(header.timeMs(), origin.sentAtMs()),
          pepper.sealSalt(who));
    }
  }

  /** Any other command. They are few, so the committer takes each as it was sent. */
  record Other(Origin origin, Ref ref, Command command) implements Request {}

  /** Memories under the key of {@code ref} run out at the given time. No record says so. */
  record Expire(Origin origin, Ref ref, long dueMs) implements Request {
    public Expire(long fence, Ref ref, long dueMs) {
      this(new Origin(fence, Place.NOWHERE, dueMs, false, null), ref, dueMs);
    }
  }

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
