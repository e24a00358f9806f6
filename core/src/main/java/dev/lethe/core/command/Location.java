package dev.lethe.core.command;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A place outside Lethe to which a subject's data was copied, or where something was derived from
 * it.
 *
 * @param store its name, in lower case. It reaches the log in clear
 * @param records that store's own ids of the copies
 * @param source the memory id or the record that they came from
 * @param contained whether the copies are encrypted under the subject's key
 */
public record Location(
    String store, List<String> records, @Nullable String source, boolean contained) {
  /** The form of a store's name, which reaches the log in clear. */
  public static final Pattern NAME = Pattern.compile("[a-z0-9._-]{1,64}");

  public Location {
    store = Text.trim(store).toLowerCase(Locale.ROOT);
    if (!NAME.matcher(store).matches()) {
      throw Field.STORE.rejection(
          Reason.INVALID_FIELD, "must be 1 to 64 letters, digits, dots, hyphens and underscores");
    }
    records = List.copyOf(records);
    records.forEach(id -> Text.name(Field.RECORDS.key, id, Limits.ID_CHARACTERS));
    List<String> ids = records;
    if (Json.object(out -> Json.writeList(out, Field.RECORDS.key, ids)).length
        > Limits.RECORDS_BYTES) {
      throw Field.RECORDS.rejection(
          Reason.TOO_LARGE, "is over the limit of 16 KiB; spread the ids over several commands");
    }
    if (source != null) {
      Text.name(Field.SOURCE.key, source, Limits.ID_CHARACTERS);
    }
  }

  public static Location of(String store, String... records) {
    return new Location(store, List.of(records), null, false);
  }

  /** Writes the fields of a lineage command into an open object. */
  public void writeFields(JsonGenerator out) throws IOException {
    out.writeStringField(Field.STORE.key, store);
    Json.writeList(out, Field.RECORDS.key, records);
    Json.writeOptional(out, Field.SOURCE.key, source);
    if (contained) {
      out.writeBooleanField(Field.CONTAINED.key, true);
    }
  }

  @Override
  public String toString() {
    return "Location";
  }
}
