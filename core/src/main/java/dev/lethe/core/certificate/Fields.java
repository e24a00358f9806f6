package dev.lethe.core.certificate;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import dev.lethe.core.IntegrityException;
import dev.lethe.core.note.StrictBase64;
import java.io.IOException;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A JSON object, read strictly. Failures name the field and never quote its value.
 *
 * @param what how messages name the object
 */
record Fields(String what, Map<String, Object> values) {
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .streamReadConstraints(StreamReadConstraints.builder().maxNestingDepth(32).build())
          .build();

  static Fields parse(String what, byte[] json) {
    try (JsonParser parser = JSON.createParser(json)) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        throw new IntegrityException(what + " is not a JSON object");
      }
      Fields fields = object(what, parser);
      if (parser.nextToken() != null) {
        throw new IntegrityException(what + " is followed by more text");
      }
      return fields;
    } catch (IOException e) {
      // The parser's own message quotes the input, which may be any file at all.
      throw new IntegrityException(what + " is not valid JSON");
    }
  }

  void allowOnly(String... names) {
    if (!Set.of(names).containsAll(values.keySet())) {
      throw new IntegrityException(what + " has a field other than " + String.join(", ", names));
    }
  }

  String text(String name) {
    return as(String.class, values.get(name), name, "a string");
  }

  long count(String name) {
    long count = as(Long.class, values.get(name), name, "a whole number");
    if (count < 0) {
      throw invalid(name, "0 or more");
    }
    return count;
  }

  Instant time(String name) {
    try {
      return Instant.parse(text(name));
    } catch (DateTimeParseException e) {
      throw invalid(name, "an ISO 8601 time");
    }
  }

  byte[] bytes(String name) {
    return decode(text(name), name);
  }

  List<?> list(String name) {
    return as(List.class, values.get(name), name, "a list");
  }

  List<byte[]> bytesList(String name) {
    return list(name).stream()
        .map(item -> decode(as(String.class, item, name, "a list of strings"), name))
        .toList();
  }

  @SuppressWarnings("unchecked") // Every map in here was made by object().
  List<Fields> objects(String name, String itemWhat) {
    return list(name).stream()
        .map(item -> (Map<String, Object>) as(Map.class, item, name, "a list of objects"))
        .map(item -> new Fields(itemWhat, item))
        .toList();
  }

  IntegrityException invalid(String name, String expected) {
    return new IntegrityException("\"" + name + "\" in " + what + " must be " + expected);
  }

  private byte[] decode(String text, String name) {
    return StrictBase64.decode(text, "\"" + name + "\" in " + what);
  }

  private <T> T as(Class<T> type, @Nullable Object value, String name, String expected) {
    if (!type.isInstance(value)) {
      throw invalid(name, expected);
    }
    return type.cast(value);
  }

  private static Fields object(String what, JsonParser parser) throws IOException {
    Map<String, Object> values = new LinkedHashMap<>();
    while (parser.nextToken() != JsonToken.END_OBJECT) {
      String name = parser.currentName();
      if (values.containsKey(name)) {
        throw new IntegrityException(what + " has the same field twice");
      }
      parser.nextToken();
      values.put(name, value(what, parser));
    }
    return new Fields(what, Collections.unmodifiableMap(values));
  }

  private static @Nullable Object value(String what, JsonParser parser) throws IOException {
    return switch (parser.currentToken()) {
      case START_OBJECT -> object(what, parser).values();
      case START_ARRAY -> {
        List<Object> items = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          items.add(value(what, parser));
        }
        yield Collections.unmodifiableList(items);
      }
      case VALUE_STRING -> parser.getText();
      case VALUE_NUMBER_INT -> parser.getLongValue();
      case VALUE_NUMBER_FLOAT -> parser.getDoubleValue();
      case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
      default -> null;
    };
  }
}
