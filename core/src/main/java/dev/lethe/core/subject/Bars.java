package dev.lethe.core.subject;

import dev.lethe.core.command.Reason;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The purposes and memory ids that were erased under one key, each by its keyed tag. They keep a
 * late write from bringing back what a partial erasure destroyed.
 */
public record Bars(Map<UUID, Bar> byTag) {
  public static final Bars NONE = new Bars(Map.of());

  private static final Reason PURPOSE_ERASED =
      new Reason("purpose-erased", "this purpose is erased for the subject; send reopen first");

  /**
   * One tag's history.
   *
   * @param entry the log index of the latest erasure that named it
   */
  public record Bar(Lifecycle lifecycle, long entry) {}

  /**
   * Returns the bars that a write falls under.
   *
   * @param digest its memory id's, under the key that these bars belong to
   */
  public Stream<Bar> against(Request.Write write, @Nullable UUID digest, Pepper pepper) {
    String purpose = write.purpose();
    return Stream.of(digest, purpose == null ? null : pepper.purposeTag(purpose))
        .filter(Objects::nonNull)
        .map(byTag::get)
        .filter(Objects::nonNull);
  }

  /** Returns why a write may not be stored, or nothing if it may. */
  public Optional<Reason> refusal(Request.Write write, @Nullable UUID digest, Pepper pepper) {
    if (byTag.isEmpty()) {
      return Optional.empty();
    }
    return against(write, digest, pepper)
        .flatMap(bar -> bar.lifecycle().refusal(write).stream())
        .map(reason -> reason.equals(Lifecycle.ERASED) ? PURPOSE_ERASED : reason)
        .findFirst();
  }
}
