package dev.lethe.core.certificate;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lethe.core.entry.Scope;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What a certificate proves. Every value comes from the signed checkpoint or a proven entry.
 *
 * @param index the erasure's place in the log
 * @param scope "all", or "purposes" or "memory" if only a part was erased
 * @param receivedAt null, like {@code basis}, when everyone was erased
 * @param memories null then too, and for a deferral
 * @param fields all of the erasure's entry, as strings, longs, lists and maps
 * @param finality null until the erasure is final
 */
public record Verdict(
    String origin,
    long treeSize,
    long index,
    String scope,
    @Nullable Instant receivedAt,
    Instant committedAt,
    @Nullable String basis,
    @Nullable Long memories,
    Map<String, Object> fields,
    @Nullable Finality finality) {

  /**
   * The entry that made the erasure final.
   *
   * @param input "destroyed" or "no longer served"
   * @param stores what each other store confirmed, as the entry has it
   */
  public record Finality(
      long index, Instant at, long rotation, String destroyedRoot, String input, List<?> stores) {}

  /** Returns "anchored" or "final"; or "deferred", if nothing was erased. */
  public String stage() {
    if ("deferral".equals(fields.get("type"))) {
      return "deferred";
    }
    return finality == null ? "anchored" : "final";
  }

  /** Tells whether the entry erased every subject at once. */
  public boolean everyone() {
    return "destroy".equals(fields.get("type"));
  }

  /** Writes the report of a check that passed into an open object. */
  public void writeFields(JsonGenerator out, boolean subjectChecked) throws IOException {
    out.writeBooleanField("valid", true);
    out.writeStringField("stage", stage());
    Scope.writePartial(out, scope);
    out.writeStringField(
        "subject", everyone() ? "everyone" : subjectChecked ? "matches" : "not checked");
    out.writeStringField("log", origin);
    out.writeNumberField("erasure", index);
    if (basis != null && receivedAt != null) {
      out.writeStringField("basis", basis);
      if (memories != null) {
        out.writeNumberField("memories", memories);
      }
      out.writeStringField("receivedAt", receivedAt.toString());
    }
    out.writeStringField("committedAt", committedAt.toString());
    if (finality != null) {
      out.writeStringField("finalAt", finality.at().toString());
      out.writeStringField("destroyedRoot", finality.destroyedRoot());
      out.writeStringField("input", finality.input());
      if (!finality.stores().isEmpty()) {
        out.writeFieldName("stores");
        write(finality.stores(), out);
      }
    }
  }

  /** Writes a value as the verifier read it. Jackson's mapper would slow the start down. */
  private static void write(@Nullable Object value, JsonGenerator out) throws IOException {
    if (value instanceof List<?> items) {
      out.writeStartArray();
      for (Object item : items) {
        write(item, out);
      }
      out.writeEndArray();
    } else if (value instanceof Map<?, ?> fields) {
      out.writeStartObject();
      for (Map.Entry<?, ?> field : fields.entrySet()) {
        out.writeFieldName(field.getKey().toString());
        write(field.getValue(), out);
      }
      out.writeEndObject();
    } else {
      out.writeObject(value);
    }
  }
}
