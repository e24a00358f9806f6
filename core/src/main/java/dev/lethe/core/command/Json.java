package dev.lethe.core.command;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonLocation;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Jackson's streaming layer, set up for commands. */
public final class Json {
  static final JsonFactory FACTORY = factory(Limits.NESTING);

  /** Writes the fields of one object. */
  public interface Fields {
    void writeTo(JsonGenerator out) throws IOException;
  }

  /** Writes one item of an array into an open object. */
  public interface Item<T> {
    void write(JsonGenerator out, T item) throws IOException;
  }

  private Json() {}

  public static JsonFactory factory(int nesting) {
    return JsonFactory.builder()
        // The shared table of names would keep the keys of people's metadata in memory for good.
        .disable(JsonFactory.Feature.CANONICALIZE_FIELD_NAMES)
        // NaN is read so that it can be rejected as what it is, not as a syntax error.
        .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
        .enable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
        // The record's size bounds names and numbers, which leaves nesting as the one constraint.
        .streamReadConstraints(
            StreamReadConstraints.builder()
                .maxNestingDepth(nesting)
                .maxNameLength(Integer.MAX_VALUE)
                .maxNumberLength(Integer.MAX_VALUE)
                .maxStringLength(Integer.MAX_VALUE)
                .build())
        .build();
  }

  /** Returns one JSON object on one line. */
  public static byte[] object(Fields fields) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream(0);
    try (JsonGenerator out = FACTORY.createGenerator(bytes)) {
      out.writeStartObject();
      fields.writeTo(out);
      out.writeEndObject();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  static void writeOptional(JsonGenerator out, String field, @Nullable String value)
      throws IOException {
    if (value != null) {
      out.writeStringField(field, Text.wellFormed(field, value));
    }
  }

  /** Writes a nested object, unless it is absent. */
  public static void writeOptionalObject(JsonGenerator out, String name, @Nullable Fields fields)
      throws IOException {
    if (fields != null) {
      out.writeObjectFieldStart(name);
      fields.writeTo(out);
      out.writeEndObject();
    }
  }

  /** Writes an array of strings, unless it is empty. */
  public static void writeList(JsonGenerator out, String field, List<String> values)
      throws IOException {
    if (!values.isEmpty()) {
      writeStrings(out, field, values.stream().map(value -> Text.wellFormed(field, value)));
    }
  }

  /** Writes an array with the text of each item. */
  public static void writeStrings(JsonGenerator out, String field, Stream<?> items)
      throws IOException {
    String[] texts = items.map(Object::toString).toArray(String[]::new);
    out.writeFieldName(field);
    out.writeArray(texts, 0, texts.length);
  }

  /** Writes an array with an object for each item. */
  public static <T> void writeObjects(
      JsonGenerator out, String field, List<T> items, Item<T> fields) throws IOException {
    out.writeArrayFieldStart(field);
    for (T item : items) {
      out.writeStartObject();
      fields.write(out, item);
      out.writeEndObject();
    }
    out.writeEndArray();
  }

  /** Decodes what must be UTF-8, and drops a byte order mark. */
  public static String text(String what, byte[] json) {
    try {
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(json)).toString();
      return text.startsWith("\uFEFF") ? text.substring(1) : text;
    } catch (CharacterCodingException e) {
      throw new Rejection(Reason.INVALID_UNICODE, what + " is not valid UTF-8");
    }
  }

  /** Says what went wrong in {@code what} without Jackson's message, which quotes the input. */
  public static Rejection rejection(String what, IOException failure) {
    if (failure instanceof StreamConstraintsException) {
      return new Rejection(
          Reason.TOO_DEEP, what + " goes past the nesting limit of " + Limits.NESTING + " levels");
    }
    String where = "";
    if (failure instanceof JsonEOFException) {
      where = ": it ends too soon";
    } else if (failure instanceof JsonProcessingException syntax) {
      JsonLocation location = syntax.getLocation();
      where = location == null ? "" : " near character " + location.getCharOffset();
    }
    return new Rejection(Reason.MALFORMED_JSON, what + " is not valid JSON" + where);
  }
}
