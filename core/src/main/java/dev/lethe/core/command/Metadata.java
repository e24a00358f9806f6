package dev.lethe.core.command;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.StringWriter;
import java.util.HashSet;
import java.util.Set;

/**
 * Checks a metadata object and puts it on one line. Keys keep their order, numbers their digits.
 */
final class Metadata {
  private static final String FIELD = "metadata";

  private Metadata() {}

  /** Reads the value that the parser stands on. */
  static String read(JsonParser in) throws IOException {
    if (in.currentToken() != JsonToken.START_OBJECT) {
      throw new Rejection(Reason.INVALID_FIELD, "'metadata' must be a JSON object");
    }
    StringWriter text = new StringWriter();
    try (JsonGenerator out = Json.FACTORY.createGenerator(text)) {
      copy(in, out);
    }
    return text.toString();
  }

  /** Checks a caller's text, which could otherwise add fields to the command around it. */
  static String compact(String json) {
    try (JsonParser in = Json.FACTORY.createParser(json)) {
      in.nextToken();
      String compact = read(in);
      if (in.nextToken() != null) {
        throw new Rejection(Reason.MALFORMED_JSON, "'metadata' goes on after its object");
      }
      return compact;
    } catch (IOException e) {
      throw Json.rejection("'metadata'", e);
    }
  }

  private static void copy(JsonParser in, JsonGenerator out) throws IOException {
    switch (in.currentToken()) {
      case START_OBJECT -> copyObject(in, out);
      case START_ARRAY -> {
        out.writeStartArray();
        while (in.nextToken() != JsonToken.END_ARRAY) {
          copy(in, out);
        }
        out.writeEndArray();
      }
      case VALUE_STRING -> out.writeString(Text.wellFormed(FIELD, in.getText()));
      default -> {
        if (in.isNaN()) {
          throw new Rejection(
              Reason.NOT_FINITE, "'metadata' holds NaN or Infinity, which JSON does not have");
        }
        out.writeRawValue(in.getText());
      }
    }
  }

  private static void copyObject(JsonParser in, JsonGenerator out) throws IOException {
    Set<String> keys = new HashSet<>();
    out.writeStartObject();
    while (in.nextToken() != JsonToken.END_OBJECT) {
      String key = Text.wellFormed(FIELD, in.currentName());
      if (!keys.add(key)) {
        throw new Rejection(Reason.DUPLICATE_FIELD, "'metadata' has a duplicate key in an object");
      }
      out.writeFieldName(key);
      in.nextToken();
      copy(in, out);
    }
    out.writeEndObject();
  }
}
