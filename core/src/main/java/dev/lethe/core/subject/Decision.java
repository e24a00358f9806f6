package dev.lethe.core.subject;

import dev.lethe.core.command.Reason;
import dev.lethe.core.input.Origin;
import org.jspecify.annotations.Nullable;

/** What the subject operator made of a request. */
public sealed interface Decision {
  Origin origin();

  /** Whom the record was about, or nobody if that is not known. */
  Ref ref();

  /**
   * An encrypted write.
   *
   * @param expiresMs when it runs out, if it does
   * @param replaces whether its subject may have memories with several versions, to be swept
   * @param heard the log's size when its operator last asked what others had decided
   */
  record Stored(
      Origin origin,
      Owner owner,
      byte[] pseudonym,
      String basis,
      MemoryRow row,
      @Nullable Long expiresMs,
      boolean replaces,
      long heard)
      implements Decision {
    /** Describes a write that was encrypted as {@code row}. */
    public static Stored of(
        Request.Write write, SubjectKey key, MemoryRow row, boolean replaces, long heard) {
      return new Stored(
          write.origin(),
          key.owner(),
          key.pseudonym(),
          write.basis(),
          row,
          write.expiresMs(),
          replaces,
          heard);
    }

    @Override
    public Ref ref() {
      return owner.ref();
    }
  }

  /** A write that policy forbids. */
  record Refused(Origin origin, Ref ref, Reason reason) implements Decision {}

  /** Bad input. */
  record Rejected(Origin origin, Ref ref, Reason reason) implements Decision {}

  /**
   * A request that is left to the committer. It is still in clear.
   *
   * @param tally for an erasure, the operator's count, if it has one
   */
  record Referred(Request request, @Nullable Count tally) implements Decision {
    @Override
    public Origin origin() {
      return request.origin();
    }

    @Override
    public Ref ref() {
      return request.ref();
    }

    /** Returns how much of a memory it carries. */
    public int bytes() {
      return request instanceof Request.Write write ? write.plaintext().length : 0;
    }
  }

  /** How many memories the operator has stored for a subject in one generation. */
  record Count(long generation, long memories) {}
}
