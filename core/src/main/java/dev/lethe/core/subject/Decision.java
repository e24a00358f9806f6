package dev.lethe.core.subject;

import dev.lethe.core.command.Reason;
import dev.lethe.core.input.Origin;
import java.util.UUID;

/** What the subject operator made of a request. Nothing in it is in clear. */
public sealed interface Decision {
  Origin origin();

  /** Whom the record was about, or nobody if that is not known. */
  Ref ref();

  /**
   * An encrypted write.
   *
   * @param replaces whether its subject may have memories with several versions, to be swept
   */
  record Stored(
      Origin origin, Owner owner, byte[] pseudonym, String basis, MemoryRow row, boolean replaces)
      implements Decision {
    /** Encrypts a write for the given place in the table. */
    public static Stored encrypt(
        Request.Write write,
        SubjectKey key,
        UUID digest,
        long fence,
        long batch,
        long serial,
        boolean replaces) {
      MemoryRow row =
          key.encrypt(digest, fence, batch, serial, write.effectiveTimeMs(), write.plaintext());
      return new Stored(write.origin(), key.owner(), key.pseudonym(), write.basis(), row, replaces);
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
   * A lifecycle command, for the committer to settle.
   *
   * @param after what the operator went on with, which the database must agree with
   * @param memories how many the command destroys
   */
  record Changed(Request.Change change, Lifecycle after, long memories) implements Decision {
    @Override
    public Origin origin() {
      return change.origin();
    }

    @Override
    public Ref ref() {
      return change.ref();
    }
  }
}
