package dev.lethe.core.entry;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.Nulls;
import dev.lethe.core.crypto.Primitives;
import dev.lethe.core.input.Lane;
import dev.lethe.core.input.Place;
import dev.lethe.core.subject.Decision;
import dev.lethe.core.subject.Ref;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One decision in the log. Times are ISO 8601 in UTC; docs/formats.md describes each field. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
@JsonSubTypes({
  @JsonSubTypes.Type(name = "genesis", value = Entry.Genesis.class),
  @JsonSubTypes.Type(name = "signers", value = Entry.Signers.class),
  @JsonSubTypes.Type(name = "write", value = Entry.Stored.class),
  @JsonSubTypes.Type(name = "refusal", value = Entry.Refused.class),
  @JsonSubTypes.Type(name = "rejection", value = Entry.Rejected.class),
  @JsonSubTypes.Type(name = "erase", value = Entry.Erased.class),
  @JsonSubTypes.Type(name = "erase-part", value = Entry.ErasedPart.class),
  @JsonSubTypes.Type(name = "expiry", value = Entry.Expired.class),
  @JsonSubTypes.Type(name = "deferral", value = Entry.Deferred.class),
  @JsonSubTypes.Type(name = "resume", value = Entry.Resumed.class),
  @JsonSubTypes.Type(name = "confirm", value = Entry.Confirmed.class),
  @JsonSubTypes.Type(name = "hold", value = Entry.Held.class),
  @JsonSubTypes.Type(name = "release", value = Entry.Released.class),
  @JsonSubTypes.Type(name = "restrict", value = Entry.Restricted.class),
  @JsonSubTypes.Type(name = "unrestrict", value = Entry.Unrestricted.class),
  @JsonSubTypes.Type(name = "link", value = Entry.Linked.class),
  @JsonSubTypes.Type(name = "unlink", value = Entry.Unlinked.class),
  @JsonSubTypes.Type(name = "share", value = Entry.Shared.class),
  @JsonSubTypes.Type(name = "unshare", value = Entry.Unshared.class),
  @JsonSubTypes.Type(name = "note", value = Entry.Noted.class),
  @JsonSubTypes.Type(name = "lineage", value = Entry.Traced.class),
  @JsonSubTypes.Type(name = "export", value = Entry.Exported.class),
  @JsonSubTypes.Type(name = "decision", value = Entry.Ruled.class),
  @JsonSubTypes.Type(name = "probe", value = Entry.Probed.class),
  @JsonSubTypes.Type(name = "probe-result", value = Entry.ProbeResult.class),
  @JsonSubTypes.Type(name = "already-erased", value = Entry.AlreadyErased.class),
  @JsonSubTypes.Type(name = "reopen", value = Entry.Reopened.class),
  @JsonSubTypes.Type(name = "repeat", value = Entry.Repeated.class),
  @JsonSubTypes.Type(name = "commit", value = Entry.Committed.class),
  @JsonSubTypes.Type(name = "gap", value = Entry.Gap.class),
  @JsonSubTypes.Type(name = "rotation", value = Entry.Rotated.class),
  @JsonSubTypes.Type(name = "final", value = Entry.Final.class),
  @JsonSubTypes.Type(name = "source", value = Entry.Source.class),
  @JsonSubTypes.Type(name = "lost", value = Entry.Lost.class),
  @JsonSubTypes.Type(name = "restore", value = Entry.Restored.class),
  @JsonSubTypes.Type(name = "destroy", value = Entry.Destroyed.class)
})
@JsonInclude(Include.NON_NULL)
public sealed interface Entry {
  int VERSION = 1;

  @JsonProperty(value = "v", index = 0)
  default int version() {
    return VERSION;
  }

  /** An entry that answers a command. */
  sealed interface Answer extends Entry {
    Place from();

    /** Returns the keyed digest of the command's id, if it had one. */
    default byte @Nullable [] request() {
      return null;
    }
  }

  /** An entry that a certificate can be issued for. */
  sealed interface Certified extends Answer {
    Ref subject();

    Scope scope();

    String receivedAt();

    String committedAt();

    /** Returns the other ids that the person had. */
    List<Ref> aliases();

    /** Returns the subject and their aliases. */
    default List<Ref> person() {
      return Stream.concat(Stream.of(subject()), aliases().stream()).toList();
    }

    byte[] sealedSalt();
  }

  /** An entry that destroyed keys at someone's request, and that a final entry will follow. */
  sealed interface Erasure extends Certified {
    long memories();
  }

  /** The first entry of every log. */
  record Genesis(String controller, String at) implements Entry {}

  /** The keys that sign checkpoints from here on. */
  record Signers(List<String> keys, String at) implements Entry {}

  /** A stored write. Its subject is a pseudonym that dies with the subject's key. */
  record Stored(
      byte[] subject,
      @JsonInclude(Include.NON_DEFAULT) long generation,
      String basis,
      byte[] sha256,
      long sentMs,
      Place from)
      implements Entry {
    public static Stored of(Decision.Stored write) {
      return new Stored(
          write.pseudonym(),
          write.owner().generation(),
          write.basis(),
          Primitives.sha256(write.row().ciphertext()),
          write.origin().sentAtMs(),
          write.origin().place());
    }
  }

  /** A command that policy forbade. */
  record Refused(Ref subject, String code, Place from) implements Entry {}

  /** Bad input. */
  record Rejected(String code, Place from) implements Entry {}

  /**
   * The erasure of a whole person.
   *
   * @param notes the keys that are kept until the other stores have confirmed
   */
  record Erased(
      Ref subject,
      String receivedAt,
      String sentAt,
      String committedAt,
      String basis,
      long memories,
      byte @Nullable [] request,
      List<Ref> aliases,
      @JsonInclude(Include.NON_EMPTY) @JsonSetter(nulls = Nulls.AS_EMPTY) List<Ref> notes,
      long generation,
      byte[] sealedSalt,
      Place from)
      implements Erasure {
    @Override
    public Scope scope() {
      return Scope.ALL;
    }
  }

  /** A memory id's digest, under the key of one subject or group. */
  record Named(Ref holder, UUID digest) {}

  /** The erasure of some purposes, or of one memory. */
  record ErasedPart(
      Ref subject,
      Scope scope,
      String receivedAt,
      String sentAt,
      String committedAt,
      String basis,
      long memories,
      byte @Nullable [] request,
      List<Ref> aliases,
      List<UUID> purposes,
      List<Named> ids,
      byte[] sealedSalt,
      Place from)
      implements Erasure {}

  /** Memories of a subject or group ran out, and the survivors have a new key. */
  record Expired(Ref subject, long memories, String at) implements Entry {}

  /**
   * An erasure that waits, with all that is needed to run it.
   *
   * @param holds the log indexes of the first hundred holds in its way
   */
  record Deferred(
      Ref subject,
      Scope scope,
      String receivedAt,
      String committedAt,
      String basis,
      List<Long> holds,
      byte @Nullable [] request,
      List<Ref> aliases,
      List<UUID> purposes,
      List<Named> ids,
      byte[] sealedSalt,
      Place from)
      implements Certified {}

  /** Nothing holds a deferred erasure any more. The next entry carries it out. */
  record Resumed(Ref subject, long deferral) implements Entry {}

  /** The other stores have confirmed an erasure, and the keys of its notes are shredded. */
  record Confirmed(long erasure, String at, List<Copy> stores, List<Ref> notes) implements Entry {}

  /** A hold. Its name is a keyed digest of its id. */
  record Held(Ref subject, Ref hold, String at, String basis, byte @Nullable [] request, Place from)
      implements Answer {}

  /** The end of a hold, which stood on the given ones of the person's ids. */
  record Released(
      Ref subject, Ref hold, List<Ref> held, String basis, byte @Nullable [] request, Place from)
      implements Answer {}

  /** Reads are stopped. */
  record Restricted(Ref subject, String at, String basis, byte @Nullable [] request, Place from)
      implements Answer {}

  /** Reads are allowed again. They were stopped under the given ones of the person's ids. */
  record Unrestricted(
      Ref subject, List<Ref> restricted, String basis, byte @Nullable [] request, Place from)
      implements Answer {}

  /** Two ids are one person. If the subject is erased, the alias's erasure follows instead. */
  record Linked(Ref subject, Ref alias, String basis, byte @Nullable [] request, Place from)
      implements Answer {}

  /** A link is taken back. */
  record Unlinked(Ref subject, Ref alias, String basis, byte @Nullable [] request, Place from)
      implements Answer {}

  /** These people, who shared no memory, now do. */
  record Shared(List<Ref> members) implements Entry {}

  /** A group's last memory is destroyed, so a hold on one of its people binds no other. */
  record Unshared(Ref group) implements Entry {}

  /**
   * An id or a location, encrypted under the key in that leaf. Other stores are erased by these.
   */
  record Noted(long leaf, byte[] pseudonym, byte[] sealed) implements Entry {}

  /** A lineage command. What it said, and of whom, is in the note before it. */
  record Traced(byte @Nullable [] request, Place from) implements Answer {}

  /** All that is held about a person is about to be given out. */
  record Exported(Ref subject, String at, String basis, byte @Nullable [] request, Place from)
      implements Answer {}

  /** What a guard decided. Its pseudonym and its digests die with the subject's key. */
  record Ruled(
      byte[] subject,
      String at,
      String action,
      String verdict,
      byte @Nullable [] arguments,
      byte @Nullable [] session,
      String basis,
      byte @Nullable [] request,
      Place from)
      implements Answer {}

  /** A request to measure what a subject's vectors give away. */
  record Probed(Ref subject, String basis, byte @Nullable [] request, Place from)
      implements Answer {}

  /**
   * What a probe found. One of a sampled write has neither a probe nor a subject.
   *
   * @param probe the log index of the request
   * @param specimen the SHA-256 of what was put by for the attempt after an erasure
   */
  record ProbeResult(
      @Nullable Long probe,
      @Nullable Ref subject,
      String at,
      Finding finding,
      byte @Nullable [] specimen)
      implements Entry {}

  /** A new request to erase a subject who is erased. */
  record AlreadyErased(
      Ref subject,
      long erasure,
      String receivedAt,
      String sentAt,
      String basis,
      byte @Nullable [] request,
      Place from)
      implements Answer {}

  /** A reopening. */
  record Reopened(Ref subject, String basis, byte @Nullable [] request, Place from)
      implements Answer {}

  /** A command whose id was seen before. It changed nothing. */
  record Repeated(Ref subject, long first, String outcome, Place from) implements Answer {}

  /**
   * Closes a commit: the entries since the last one were published together.
   *
   * @param topics the id of each input topic
   * @param next for each partition that moved, the first offset not yet applied
   * @param clear for each partition that had clear records, the offset after the last
   */
  record Committed(
      String at,
      long fence,
      long batch,
      Map<Lane, String> topics,
      List<Place> next,
      List<Place> clear)
      implements Entry {}

  /** Records that Kafka dropped before Lethe read them, and that an operator chose to go past. */
  record Gap(Place from, long records, String at) implements Entry {}

  /** A rotation has read all input sealed to older ingest keys, and goes on to destroy them. */
  record Rotated(long rotation, String root, String at) implements Entry {}

  /**
   * An erasure, or the destruction of everything, can no longer be undone.
   *
   * @param input {@link #INPUT_DESTROYED} or {@link #INPUT_NOT_SERVED}
   */
  record Final(
      long erasure, String at, long rotation, String destroyedRoot, String input, List<Copy> stores)
      implements Entry {
    public static final String INPUT_DESTROYED = "destroyed";
    public static final String INPUT_NOT_SERVED = "no longer served";
  }

  /**
   * What became of a subject's data in a place outside Lethe.
   *
   * @param count how many records were deleted there
   */
  @JsonInclude(Include.NON_NULL)
  record Copy(String store, String state, @Nullable Long count) {
    /** It was encrypted under the subject's key, so no backup of that place opens either. */
    public static final String SHREDDED = "shredded";

    /** A query found none of it left. That store's own backups may still hold it. */
    public static final String DELETED = "deleted";

    /** Lethe knows of the place and cannot reach it. */
    public static final String NOT_COVERED = "not covered";

    public static Copy notCovered(String store) {
      return new Copy(store, NOT_COVERED, null);
    }
  }

  /** A place that data is imported from, and where an erasure does not reach. */
  record Source(String name, String at) implements Entry {}

  /** Writes that a restore could not bring back, as inclusive ranges of log indexes. */
  record Lost(List<long[]> writes) implements Entry {}

  /**
   * A restore, with what became of the writes that its backup lacked.
   *
   * @param unlogged erasures that the database had carried out, and that the anchored log lacks
   * @param fence with {@code batch}, that of the last anchored commit that the backup had
   */
  record Restored(
      String at,
      long lacked,
      long recovered,
      long erased,
      long lost,
      long keysLost,
      long notesLost,
      long unlogged,
      long fence,
      long batch)
      implements Entry {}

  /** The erasure of everyone. */
  record Destroyed(String committedAt, long subjects) implements Entry {}
}
