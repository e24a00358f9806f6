package dev.lethe.store.vault;

import java.time.Duration;
import java.time.Instant;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import software.amazon.awssdk.services.kms.model.KeyMetadata;
import software.amazon.awssdk.services.kms.model.KeyState;

/** What KMS last said about one of a root's keys. */
record KmsKey(String root, KeyMetadata metadata) {
  /** How long a change is given to reach all of KMS. AWS says seconds, at times several minutes. */
  static final Duration PROPAGATION = Duration.ofMinutes(5);

  // A key pending deletion does not show whether it still has its imported material.
  private static final String EMPTIED = " material-deleted-at=";
  private static final Pattern EMPTIED_AT = Pattern.compile(EMPTIED + "(\\d{1,12})$");

  /** Returns the description for a key whose imported material has just been deleted. */
  static String emptied(String description, Instant now) {
    return description + EMPTIED + now.getEpochSecond();
  }

  String id() {
    return metadata.keyId();
  }

  boolean is(KeyState state) {
    return metadata.keyState() == state;
  }

  /** A disabled key is live: that is what a cancelled deletion leaves, one call from use. */
  RootState state(Instant now) {
    Matcher emptiedAt = EMPTIED_AT.matcher(String.valueOf(metadata.description()));
    if ((is(KeyState.PENDING_IMPORT) || is(KeyState.PENDING_DELETION)) && emptiedAt.find()) {
      Instant due = Instant.ofEpochSecond(Long.parseLong(emptiedAt.group(1))).plus(PROPAGATION);
      return now.isBefore(due) ? new RootState.Dying(due) : new RootState.Gone();
    }
    return is(KeyState.PENDING_DELETION)
        ? new RootState.Dying(metadata.deletionDate())
        : new RootState.Live();
  }

  boolean isLive(Instant now) {
    return state(now) instanceof RootState.Live;
  }
}
