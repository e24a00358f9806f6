package dev.lethe.core.command;

import java.util.Locale;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * What every command has.
 *
 * @param id names the memory on a write, and makes any other command idempotent
 * @param ticket echoed in the result
 * @param basis in lower case; any text until the job has checked it against its list
 * @param timeMs epoch milliseconds; without it the Kafka timestamp counts
 */
public record Header(
    Subject subject,
    @Nullable String id,
    @Nullable UUID ticket,
    String basis,
    @Nullable Long timeMs) {

  /** The basis of a command that gives none. */
  public static final String UNSPECIFIED = "unspecified";

  public Header {
    if (id != null) {
      Text.name("id", id, Limits.ID_CHARACTERS);
    }
    basis = Text.name("basis", Text.trim(basis).toLowerCase(Locale.ROOT), Limits.LABEL_CHARACTERS);
    if (timeMs != null) {
      Times.checkRange(Field.TIME, timeMs);
    }
  }

  public static Header of(Subject subject) {
    return new Header(subject, null, null, UNSPECIFIED, null);
  }

  @Override
  public String toString() {
    return "Header[ticket=" + ticket + "]";
  }
}
