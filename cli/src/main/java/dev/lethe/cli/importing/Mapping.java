package dev.lethe.cli.importing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lethe.core.LetheException;
import dev.lethe.core.command.CommandParser;
import dev.lethe.core.command.Reason;
import dev.lethe.core.command.Rejection;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.Array;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * Makes a write of a row. JSON is taken apart here and not in SQL, where one bad value would fail a
 * whole range with an error that quotes it.
 *
 * @param types every column of the table, and its type
 * @param fields for each part, where to look. The first value counts; metadata takes them all
 * @param constants fields that every write has, such as {@code basis}
 */
record Mapping(
    NavigableMap<String, String> types,
    NavigableMap<Part, List<Field>> fields,
    NavigableMap<String, String> constants)
    implements Serializable {
  static final String NO_OWNER = "no-owner";

  private static final List<String> CONSTANTS =
      List.of("basis", "tenant", "purpose", "model", "expires");
  private static final Set<String> VECTORS = Set.of("vector", "halfvec", "_float4", "_float8");
  private static final Set<String> DOCUMENTS = Set.of("json", "jsonb");
  private static final ObjectMapper JSON =
      JsonMapper.builder()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
          .build();

  /**
   * Checks a choice of fields against a table's columns.
   *
   * @throws LetheException naming the option that does not fit
   */
  static Mapping of(
      NavigableMap<String, String> types,
      Map<Part, List<String>> chosen,
      Map<String, String> constants) {
    NavigableMap<Part, List<Field>> fields = new TreeMap<>();
    chosen.forEach((part, names) -> fields.put(part, names.stream().map(Field::parse).toList()));
    Mapping mapping = new Mapping(types, fields, new TreeMap<>(constants));
    if (mapping.of(Part.ID).isEmpty() || mapping.of(Part.SUBJECT).isEmpty()) {
      throw new LetheException("give --layout, or name the columns with --id and --subject");
    }
    if (Stream.of(Part.TEXT, Part.EMBEDDING, Part.METADATA).noneMatch(fields::containsKey)) {
      throw new LetheException("name a column with --text, --embedding or --metadata");
    }
    fields.forEach((part, places) -> places.forEach(field -> mapping.check(part, field)));
    return mapping;
  }

  /** Refuses constants with which every row would be rejected. */
  void checkConstants(Set<String> bases) {
    for (String name : constants.keySet()) {
      if (!CONSTANTS.contains(name)) {
        throw new LetheException("--set takes " + String.join(", ", CONSTANTS));
      }
    }
    ObjectNode sample = blank().put("subject", "sample").put("text", "sample");
    String basis = CommandParser.parse(sample.toString().getBytes(UTF_8)).header().basis();
    if (!bases.contains(basis)) {
      throw new LetheException("--set basis: choose one of " + new TreeSet<>(bases));
    }
  }

  List<Field> of(Part part) {
    return fields.getOrDefault(part, List.of());
  }

  /** Returns the columns that it reads, in the order of {@link #expressions}. */
  List<String> columns() {
    return fields.values().stream().flatMap(List::stream).map(Field::column).distinct().toList();
  }

  /** Returns what to select: the embedding as numbers, and all else as JSON text. */
  List<String> expressions() {
    return columns().stream().map(this::expression).toList();
  }

  /**
   * Returns the JSON of the write for a row whose first columns are the {@link #expressions}.
   *
   * @param fallbackTime for a row that has none
   * @throws Rejection if the row cannot become a write
   */
  byte[] write(ResultSet row, Instant fallbackTime) throws SQLException {
    ObjectNode write = blank();
    try {
      Map<String, JsonNode> values = new HashMap<>();
      List<String> columns = columns();
      for (int i = 0; i < columns.size(); i++) {
        String column = columns.get(i);
        values.put(column, isEmbedding(column) ? embedding(row, i + 1) : json(row, i + 1));
      }
      for (Part part : List.of(Part.ID, Part.SUBJECT, Part.TEXT, Part.EMBEDDING, Part.TIME)) {
        of(part).stream()
            .map(field -> value(values, field))
            .filter(value -> !value.isNull() && !value.isMissingNode())
            .filter(value -> part == Part.TEXT || !value.isTextual() || !value.asText().isBlank())
            .findFirst()
            .ifPresent(value -> write.set(part.wire(), value));
      }
      if (!write.has(Part.SUBJECT.wire())) {
        throw new Rejection(NO_OWNER, "the row names no subject");
      }
      if (!write.has(Part.ID.wire())) {
        throw new Rejection(Reason.MISSING_FIELD, "the row has no id");
      }
      write.putIfAbsent(Part.TIME.wire(), write.textNode(fallbackTime.toString()));
      ObjectNode metadata = metadata(values);
      if (!metadata.isEmpty()) {
        write.set(Part.METADATA.wire(), metadata);
      }
      return JSON.writeValueAsBytes(write);
    } catch (JsonProcessingException quotesTheRow) {
      throw new Rejection(Reason.MALFORMED_JSON, "a column's JSON is too deep, long or damaged");
    }
  }

  private ObjectNode blank() {
    ObjectNode write = JSON.createObjectNode().put("type", "write");
    constants.forEach(write::put);
    return write;
  }

  /** Merges objects, less the key that holds the text. Other values go under their own names. */
  private ObjectNode metadata(Map<String, JsonNode> values) {
    ObjectNode metadata = JSON.createObjectNode();
    for (Field field : of(Part.METADATA)) {
      JsonNode value = value(values, field);
      if (value instanceof ObjectNode object) {
        for (Map.Entry<String, JsonNode> entry : object.properties()) {
          if (field.key() != null
              || !of(Part.TEXT).contains(new Field(field.column(), entry.getKey()))) {
            metadata.set(entry.getKey(), entry.getValue());
          }
        }
      } else if (!value.isNull() && !value.isMissingNode()) {
        metadata.set(Objects.requireNonNullElse(field.key(), field.column()), value);
      }
    }
    return metadata;
  }

  private static JsonNode value(Map<String, JsonNode> values, Field field) {
    JsonNode column = requireNonNull(values.get(field.column()));
    return field.key() == null ? column : column.path(field.key());
  }

  private static JsonNode json(ResultSet row, int column)
      throws SQLException, JsonProcessingException {
    return JSON.readTree(Objects.requireNonNullElse(row.getString(column), "null"));
  }

  private static JsonNode embedding(ResultSet row, int column) throws SQLException {
    Array array = row.getArray(column);
    if (array == null) {
      return JSON.nullNode();
    }
    if (!(array.getArray() instanceof Float[] numbers) || Arrays.asList(numbers).contains(null)) {
      throw new Rejection(Reason.INVALID_FIELD, "'embedding' is not a list of numbers");
    }
    ByteBuffer bytes =
        ByteBuffer.allocate(numbers.length * Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
    for (float number : numbers) {
      bytes.putFloat(number);
    }
    return JSON.getNodeFactory().binaryNode(bytes.array());
  }

  private String expression(String column) {
    String name = Table.quote(column);
    if (isEmbedding(column)) {
      return name + "::real[]";
    }
    return "timestamp".equals(types.get(column))
        ? "to_json(" + name + " AT TIME ZONE 'UTC')::text"
        : "to_json(" + name + ")::text";
  }

  private boolean isEmbedding(String column) {
    return of(Part.EMBEDDING).contains(new Field(column, null));
  }

  private void check(Part part, Field field) {
    String type = types.get(field.column());
    String wrong = null;
    if (type == null) {
      wrong = "is not among the table's columns " + types.keySet();
    } else if (field.key() != null && part == Part.ID) {
      wrong = "must be the id as a whole, so that the database can check that it is unique";
    } else if (field.key() != null && !DOCUMENTS.contains(type)) {
      wrong = "is not JSON, so it has no keys";
    } else if (part == Part.EMBEDDING && !VECTORS.contains(type)) {
      wrong = "is not a vector, a halfvec or an array of floats";
    }
    if (wrong != null) {
      throw new LetheException(
          "--%s: the column %s %s".formatted(part.wire(), field.column(), wrong));
    }
  }
}
