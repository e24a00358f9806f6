package dev.lethe.core.entry;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.lethe.core.input.Lane;
import dev.lethe.core.input.Place;
import dev.lethe.core.subject.Ref;
import java.util.List;
import java.util.Map;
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
      implements Entry {}

  /** A write that policy forbade. */
  record Refused(Ref subject, String code, Place from) implements Entry {}

  /** Bad input. */
  record Rejected(String code, Place from) implements Entry {}

  /** An erasure. */
  record Erased(
      Ref subject,
      String receivedAt,
      String sentAt,
      String committedAt,
      String basis,
      long memories,
      byte @Nullable [] request,
      List<Ref> aliases,
      long generation,
      byte[] sealedSalt,
      Place from)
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
      implements Entry {}

  /** A reopening. */
  record Reopened(Ref subject, String basis, byte @Nullable [] request, Place from)
      implements Entry {}

  /** A command whose id was seen before. It changed nothing. */
  record Repeated(Ref subject, long first, Place from) implements Entry {}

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
  }

  /** A place that data is imported from, and where an erasure does not reach. */
  record Source(String name, String at) implements Entry {}

  /** Writes that a restore could not bring back, as inclusive ranges of log indexes. */
  record Lost(List<long[]> writes) implements Entry {}

  /** A restore, with what became of the writes that its backup lacked. */
  record Restored(String at, long lacked, long recovered, long erased, long lost, long keysLost)
      implements Entry {}

  /** The erasure of everyone. */
  record Destroyed(String committedAt, long subjects) implements Entry {}
}
