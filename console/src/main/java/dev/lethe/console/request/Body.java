package dev.lethe.console.request;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lethe.core.command.Embeddings;
import dev.lethe.core.command.Json;
import dev.lethe.core.command.Limits;
import dev.lethe.core.command.Reason;
import dev.lethe.core.command.Rejection;
import java.io.IOException;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The fields of a request. As in a command, an unknown one is refused and null means absent. */
public final class Body {
  /** Reads users' JSON. It remembers no key, and a number of a million digits does not stall it. */
  public static final ObjectMapper JSON =
      new ObjectMapper(
          Json.factory(Limits.NESTING)
              .rebuild()
              .enable(StreamReadFeature.USE_FAST_BIG_NUMBER_PARSER)
              .build());

  private static final String EMBEDDING = "embedding";

  private final Map<String, JsonNode> fields = new HashMap<>();
  private float @Nullable [] embedding;

  private Body() {}

  public static Body parse(byte[] json, List<String> allowed) {
    try (JsonParser in = JSON.createParser(Json.text("the body", json))) {
      if (in.nextToken() != JsonToken.START_OBJECT) {
        throw new Rejection(Reason.MALFORMED_JSON, "the body must be a JSON object");
      }
      Body body = new Body();
      Set<String> seen = new HashSet<>();
      for (String key = in.nextFieldName(); key != null; key = in.nextFieldName()) {
        if (!allowed.contains(key)) {
          // A key of any other shape could be someone's id.
          String which = key.matches("[A-Za-z_]{1,24}") ? "'" + key + "'" : "a field";
          throw new Rejection(
              Reason.UNKNOWN_FIELD, which + " is unknown; the fields are " + allowed);
        }
        if (!seen.add(key)) {
          throw new Rejection(Reason.DUPLICATE_FIELD, "'" + key + "' appears twice");
        }
        if (in.nextToken() != JsonToken.VALUE_NULL) {
          body.read(key, in);
        }
      }
      if (in.nextToken() != null) {
        throw new Rejection(Reason.MALFORMED_JSON, "more JSON follows the body's object");
      }
      return body;
    } catch (IOException e) {
      throw Json.rejection("the body", e);
    }
  }

  public boolean has(String field) {
    return fields.containsKey(field);
  }

  public float @Nullable [] embedding() {
    return embedding;
  }

  /** Returns a field that must be there, whatever its type. */
  public JsonNode value(String field) {
    JsonNode value = fields.get(field);
    if (value == null) {
      throw new Rejection(Reason.MISSING_FIELD, "'" + field + "' is missing");
    }
    return value;
  }

  public String identifier(String field) {
    return typed(field, v -> v.isTextual() || v.isIntegralNumber(), "a string or a whole number")
        .asText();
  }

  public Optional<String> string(String field) {
    return has(field)
        ? Optional.of(typed(field, JsonNode::isTextual, "a string").asText())
        : Optional.empty();
  }

  /** Returns a list that may be missing, but not empty. */
  public List<String> strings(String field) {
    if (!has(field)) {
      return List.of();
    }
    Predicate<JsonNode> fits =
        list ->
            list.isArray()
                && !list.isEmpty()
                && list.size() <= Limits.LIST_ITEMS
                && list.valueStream().allMatch(JsonNode::isTextual);
    return typed(field, fits, "an array of 1 to " + Limits.LIST_ITEMS + " strings")
        .valueStream()
        .map(JsonNode::asText)
        .toList();
  }

  public byte[] bytes(String field) {
    String text = typed(field, JsonNode::isTextual, "base64").asText();
    try {
      return Base64.getDecoder().decode(text);
    } catch (IllegalArgumentException e) {
      throw Problem.invalid(field, "must be base64");
    }
  }

  public boolean flag(String field) {
    return has(field) && typed(field, JsonNode::isBoolean, "true or false").asBoolean();
  }

  public long number(String field, long min, long max) {
    return whole(field, value(field).toString(), min, max);
  }

  public long number(String field, long min, long max, long fallback) {
    return has(field) ? number(field, min, max) : fallback;
  }

  /** Reads a whole number within bounds, from a body or a URL. */
  public static long whole(String name, String digits, long min, long max) {
    long value = digits.matches("[0-9]{1,18}") ? Long.parseLong(digits) : -1;
    if (value < min || value > max) {
      String range =
          max == Long.MAX_VALUE ? "of " + min + " or more" : "from " + min + " to " + max;
      throw Problem.invalid(name, "must be a whole number " + range);
    }
    return value;
  }

  private void read(String key, JsonParser in) throws IOException {
    if (key.equals(EMBEDDING)) {
      embedding = Embeddings.toFloats(Embeddings.read(in));
    } else {
      fields.put(key, in.readValueAsTree());
    }
  }

  private JsonNode typed(String field, Predicate<JsonNode> fits, String type) {
    if (!fits.test(value(field))) {
      throw Problem.invalid(field, "must be " + type);
    }
    return value(field);
  }
}
