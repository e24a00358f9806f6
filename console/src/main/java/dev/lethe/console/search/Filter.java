package dev.lethe.console.search;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lethe.console.request.Body;
import dev.lethe.console.request.Problem;
import dev.lethe.core.IntegrityException;
import dev.lethe.core.command.Memory;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Conditions on the top-level keys of a memory's metadata, all of which must hold. */
public final class Filter implements Predicate<Memory> {
  /** Bounds the work for each memory. */
  private static final int MAX_VALUES = 256;

  private static final Comparator<JsonNode> SAME =
      (a, b) -> order(a, b).orElse(a.equals(b) ? 0 : 1);

  private final List<Predicate<JsonNode>> conditions = new ArrayList<>();
  private final JsonNode source;
  private int values;

  public Filter(JsonNode filter) {
    if (!filter.isObject()) {
      throw invalid("must be an object");
    }
    source = filter;
    for (Map.Entry<String, JsonNode> field : filter.properties()) {
      JsonNode wanted = field.getValue();
      if (field.getKey().startsWith("$")) {
        throw invalid("takes an operator only inside a key, as in {\"year\":{\"$gt\":2020}}");
      } else if (wanted.propertyStream().anyMatch(part -> part.getKey().startsWith("$"))) {
        wanted.properties().forEach(part -> add(field.getKey(), part.getKey(), part.getValue()));
      } else {
        add(field.getKey(), "$eq", wanted);
      }
    }
  }

  @Override
  public boolean test(Memory memory) {
    JsonNode metadata = namedKeys(Objects.requireNonNullElse(memory.metadata(), "{}"));
    return conditions.stream().allMatch(condition -> condition.test(metadata));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Filter that && source.equals(that.source);
  }

  @Override
  public int hashCode() {
    return source.hashCode();
  }

  /** Reads only the keys that the filter names, since the rest may be large. */
  private JsonNode namedKeys(String metadata) {
    ObjectNode named = Body.JSON.createObjectNode();
    try (JsonParser in = Body.JSON.createParser(metadata)) {
      in.nextToken();
      for (String key; named.size() < source.size() && (key = in.nextFieldName()) != null; ) {
        in.nextToken();
        if (source.has(key)) {
          named.set(key, Body.JSON.readTree(in));
        } else {
          in.skipChildren();
        }
      }
      return named;
    } catch (IOException e) {
      throw new IntegrityException("a memory's metadata is not JSON");
    }
  }

  private void add(String key, String operator, JsonNode operand) {
    values += Math.max(1, operand.size());
    if (values > MAX_VALUES) {
      throw invalid("has more than " + MAX_VALUES + " values");
    }
    Predicate<JsonNode> holds =
        switch (operator) {
          case "$eq" -> equalTo(operand);
          case "$ne" -> equalTo(operand).negate();
          case "$in" -> oneOf(operand);
          case "$gt" -> ordered(operand, sign -> sign > 0);
          case "$gte" -> ordered(operand, sign -> sign >= 0);
          case "$lt" -> ordered(operand, sign -> sign < 0);
          case "$lte" -> ordered(operand, sign -> sign <= 0);
          case "$exists" -> exists(operand);
          default ->
              throw invalid(
                  "has an operator other than $eq, $ne, $in, $gt, $gte, $lt, $lte and $exists");
        };
    conditions.add(metadata -> holds.test(metadata.path(key)));
  }

  private static Predicate<JsonNode> equalTo(JsonNode operand) {
    return itOrAnItem(stored -> stored.equals(SAME, operand));
  }

  private static Predicate<JsonNode> oneOf(JsonNode operand) {
    if (!operand.isArray()) {
      throw invalid("needs an array after $in");
    }
    return operand.valueStream().map(Filter::equalTo).reduce(stored -> false, Predicate::or);
  }

  private static Predicate<JsonNode> ordered(JsonNode operand, IntPredicate sign) {
    if (!operand.isNumber() && !operand.isTextual()) {
      throw invalid("can order only numbers and strings");
    }
    return itOrAnItem(stored -> order(stored, operand).filter(sign::test).isPresent());
  }

  private static Predicate<JsonNode> exists(JsonNode operand) {
    if (!operand.isBoolean()) {
      throw invalid("needs true or false after $exists");
    }
    return stored -> stored.isMissingNode() != operand.asBoolean();
  }

  private static Predicate<JsonNode> itOrAnItem(Predicate<JsonNode> holds) {
    return stored ->
        holds.test(stored) || (stored.isArray() && stored.valueStream().anyMatch(holds));
  }

  /** Compares two numbers or two strings. Whole numbers are exact, since they are often ids. */
  private static Optional<Integer> order(JsonNode a, JsonNode b) {
    if (a.isIntegralNumber() && b.isIntegralNumber()) {
      return Optional.of(a.bigIntegerValue().compareTo(b.bigIntegerValue()));
    }
    if (a.isNumber() && b.isNumber()) {
      // Adding zero makes -0.0 equal to 0.
      return Optional.of(Double.compare(a.doubleValue() + 0.0, b.doubleValue() + 0.0));
    }
    return a.isTextual() && b.isTextual()
        ? Optional.of(a.asText().compareTo(b.asText()))
        : Optional.empty();
  }

  private static Problem invalid(String cause) {
    return Problem.invalid("filter", cause);
  }
}
