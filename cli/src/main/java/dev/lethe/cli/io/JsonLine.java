package dev.lethe.cli.io;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.lethe.core.command.Embeddings;
import dev.lethe.core.command.Json;
import dev.lethe.core.command.Limits;
import dev.lethe.core.command.Reason;
import dev.lethe.core.command.Rejection;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A JSON object from one line of a file, with each value still as it was written.
 *
 * @param number counted from 1
 */
public record JsonLine(long number, Map<String, String> fields) {
  private static final JsonFactory JSON = Json.factory(Limits.NESTING);

  private interface Reader<T> {
    T read(JsonParser in) throws IOException;
  }

  /** Reads a line, or throws a {@link Rejection}. */
  static JsonLine parse(long number, byte[] bytes) {
    if (bytes.length > Limits.JSON_BYTES) {
      throw new Rejection(Reason.TOO_LARGE, "the line is over the limit of 1 MiB");
    }
    String json = Json.text("the line", bytes);
    return new JsonLine(number, read(json, in -> fields(json, in)));
  }

  private static Map<String, String> fields(String json, JsonParser in) throws IOException {
    Map<String, String> fields = new LinkedHashMap<>();
    boolean isObject = in.currentToken() == JsonToken.START_OBJECT;
    while (isObject && in.nextToken() == JsonToken.FIELD_NAME) {
      String name = in.currentName();
      in.nextToken();
      int from = (int) in.currentTokenLocation().getCharOffset();
      in.skipChildren().finishToken();
      if (fields.put(name, json.substring(from, (int) in.currentLocation().getCharOffset()))
          != null) {
        throw new Rejection(Reason.MALFORMED_JSON, "the line has a field twice");
      }
    }
    if (!isObject || in.nextToken() != null) {
      throw new Rejection(Reason.MALFORMED_JSON, "the line must be one JSON object");
    }
    return fields;
  }

  public boolean has(String field) {
    return !fields.getOrDefault(field, "null").equals("null");
  }

  /** Returns null if the field is missing or null. */
  public @Nullable String string(String field) {
    String value = fields.getOrDefault(field, "null");
    if (has(field) && !value.startsWith("\"")) {
      throw new Rejection(Reason.INVALID_FIELD, "'" + field + "' must be a string");
    }
    return has(field) ? read(value, JsonParser::getText) : null;
  }

  public float[] embedding() {
    return Embeddings.toFloats(read(fields.getOrDefault("embedding", "null"), Embeddings::read));
  }

  /** Writes some of the fields as they were read. */
  public void copy(Predicate<String> wanted, JsonGenerator out) throws IOException {
    for (Map.Entry<String, String> field : fields.entrySet()) {
      if (wanted.test(field.getKey())) {
        out.writeFieldName(field.getKey());
        out.writeRawValue(field.getValue());
      }
    }
  }

  private static <T> T read(String json, Reader<T> reader) {
    try (JsonParser in = JSON.createParser(json.toCharArray())) {
      in.nextToken();
      return reader.read(in);
    } catch (IOException e) {
      throw Json.rejection("the line", e);
    }
  }
}
