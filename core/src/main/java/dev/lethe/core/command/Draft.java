package dev.lethe.core.command;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Gathers a command's fields in whatever order they come, then judges them together. */
final class Draft {
  private static final Set<Field> COMMON =
      EnumSet.of(
          Field.TYPE, Field.SUBJECT, Field.TENANT, Field.ID, Field.TICKET, Field.BASIS, Field.TIME);

  /** The fields of each type, beyond the common ones. */
  private static final Map<String, Set<Field>> TYPES = new LinkedHashMap<>();

  static {
    TYPES.put(
        "write",
        EnumSet.of(
            Field.SUBJECTS,
            Field.TEXT,
            Field.EMBEDDING,
            Field.METADATA,
            Field.PURPOSE,
            Field.MODEL,
            Field.EXPIRES));
    TYPES.put("erase", EnumSet.of(Field.PURPOSES));
    Stream.of(Verb.values()).forEach(verb -> TYPES.put(verb.wire(), Set.of()));
    TYPES.put("link", EnumSet.of(Field.ALIAS));
    TYPES.put("unlink", EnumSet.of(Field.ALIAS));
    TYPES.put("lineage", EnumSet.of(Field.STORE, Field.RECORDS, Field.SOURCE, Field.CONTAINED));
    TYPES.put("decision", EnumSet.of(Field.ACTION, Field.VERDICT, Field.ARGUMENTS, Field.SESSION));
  }

  private final Set<Field> seen = EnumSet.noneOf(Field.class);

  /** The fields seen with a value other than null. */
  private final Set<Field> given = EnumSet.noneOf(Field.class);

  private final List<String> subjects = new ArrayList<>(1);
  private int places;
  private int unknownPlace;
  private @Nullable String unknownKey;
  private @Nullable String type;
  private @Nullable String tenant;
  private @Nullable String id;
  private @Nullable UUID ticket;
  private String basis = Header.UNSPECIFIED;
  private @Nullable Long timeMs;
  private @Nullable String text;
  private byte @Nullable [] embedding;
  private @Nullable String metadata;
  private @Nullable String purpose;
  private @Nullable String model;
  private @Nullable Long expiresMs;
  private List<String> purposes = List.of();
  private @Nullable String alias;
  private @Nullable String store;
  private List<String> records = List.of();
  private @Nullable String source;
  private boolean contained;
  private @Nullable String action;
  private @Nullable String verdict;
  private @Nullable String arguments;
  private @Nullable String session;

  /** Takes the field whose value the parser stands on. */
  void read(String key, JsonParser in) throws IOException {
    places++;
    Field field = Field.of(key);
    if (field == null) {
      if (unknownKey == null) {
        unknownKey = key;
        unknownPlace = places;
      }
      in.skipChildren();
    } else if (!seen.add(field)) {
      throw field.rejection(Reason.DUPLICATE_FIELD, "is a duplicate: it appears twice");
    } else if (in.currentToken() != JsonToken.VALUE_NULL) {
      given.add(field);
      readValue(field, in);
    }
  }

  void assumeTenant(String fallback) {
    tenant = tenant == null ? fallback : tenant;
  }

  /** Takes an embedding that travelled beside the JSON. */
  void attach(byte[] detached) {
    if (!given.add(Field.EMBEDDING)) {
      throw Field.EMBEDDING.rejection(Reason.DUPLICATE_FIELD, "is both in the JSON and after it");
    }
    embedding = Embeddings.check(detached);
  }

  Command build() {
    // Before anything is called missing: a misspelt field is the likelier cause.
    if (unknownKey != null) {
      throw UnknownField.rejection(unknownKey, unknownPlace, subjects);
    }
    String name = required(Field.TYPE, type);
    for (Field field : given) {
      if (!COMMON.contains(field) && !requireNonNull(TYPES.get(name)).contains(field)) {
        throw field.rejection(Reason.MISPLACED_FIELD, "does not belong to type '" + name + "'");
      }
    }
    // A program that meant to name purposes must not erase the whole person instead.
    if (given.contains(Field.PURPOSES) && purposes.isEmpty()) {
      throw Field.PURPOSES.rejection(
          Reason.EMPTY_FIELD, "is empty; leave it out to erase everything");
    }
    Header header = new Header(subject(), id, ticket, basis, timeMs);
    return switch (name) {
      case "write" -> write(header);
      case "erase" -> new Command.Erase(header, purposes);
      case "link", "unlink" -> new Command.Link(header, alias(), name.equals("link"));
      case "lineage" ->
          new Command.Lineage(
              header, new Location(required(Field.STORE, store), records, source, contained));
      case "decision" -> new Command.Ruled(header, ruling());
      default -> order(header, Verb.valueOf(name.toUpperCase(Locale.ROOT)));
    };
  }

  private Command write(Header header) {
    if (text == null && embedding == null && metadata == null) {
      throw new Rejection(
          Reason.MISSING_FIELD, "a write needs one of 'text', 'embedding' and 'metadata'");
    }
    List<Subject> others = new ArrayList<>(0);
    for (int i = 1; i < subjects.size(); i++) {
      others.add(Subject.of(tenant, subjects.get(i)));
    }
    return new Command.Write(
        header, new Memory(id, text, embedding, metadata, purpose, model, expiresMs), others);
  }

  private Command order(Header header, Verb verb) {
    if (verb == Verb.FORGET) {
      required(Field.ID, id);
    }
    return new Command.Order(header, verb);
  }

  private Ruling ruling() {
    return new Ruling(
        required(Field.ACTION, action),
        Ruling.Verdict.ofWire(required(Field.VERDICT, verdict)),
        arguments,
        session);
  }

  private Subject alias() {
    return Subject.of(
        tenant, Text.name(Field.ALIAS.key, required(Field.ALIAS, alias), Limits.ID_CHARACTERS));
  }

  private static String required(Field field, @Nullable String value) {
    if (value == null) {
      throw field.rejection(Reason.MISSING_FIELD, "is missing");
    }
    return value;
  }

  private void readValue(Field field, JsonParser in) throws IOException {
    switch (field) {
      case TYPE -> type = knownType(string(field, in));
      case SUBJECT -> subjects.add(identifier(field, in));
      case SUBJECTS -> subjects.addAll(list(field, in, Limits.LIST_ITEMS));
      case TENANT -> tenant = identifier(field, in);
      case ID -> id = identifier(field, in);
      case TICKET -> ticket = ticket(in);
      case BASIS -> basis = string(field, in);
      case TIME -> timeMs = time(field, in);
      case TEXT -> text = Text.wellFormed(field.key, string(field, in));
      case EMBEDDING -> embedding = Embeddings.read(in);
      case METADATA -> metadata = Metadata.read(in);
      case PURPOSE -> purpose = Text.name(field.key, string(field, in), Limits.LABEL_CHARACTERS);
      case MODEL -> model = Text.name(field.key, string(field, in), Limits.LABEL_CHARACTERS);
      case EXPIRES -> expiresMs = expiry(field, in);
      case PURPOSES -> purposes = list(field, in, Limits.LIST_ITEMS);
      case ALIAS -> alias = identifier(field, in);
      case STORE -> store = string(field, in);
      case RECORDS -> records = list(field, in, Limits.RECORDS_BYTES);
      case SOURCE -> source = identifier(field, in);
      case CONTAINED -> contained = bool(field, in);
      case ACTION -> action = string(field, in);
      case VERDICT -> verdict = string(field, in);
      case ARGUMENTS -> arguments = Text.wellFormed(field.key, string(field, in));
      case SESSION -> session = Text.wellFormed(field.key, identifier(field, in));
    }
  }

  private Subject subject() {
    if (subjects.isEmpty()) {
      throw given.contains(Field.SUBJECTS)
          ? Field.SUBJECTS.rejection(Reason.EMPTY_FIELD, "is empty")
          : Field.SUBJECT.rejection(Reason.MISSING_FIELD, "is missing");
    }
    if (given.contains(Field.SUBJECT) && given.contains(Field.SUBJECTS)) {
      throw Field.SUBJECTS.rejection(Reason.MISPLACED_FIELD, "cannot stand beside 'subject'");
    }
    return Subject.of(tenant, subjects.get(0));
  }

  private static List<String> list(Field field, JsonParser in, int maxItems) throws IOException {
    if (in.currentToken() != JsonToken.START_ARRAY) {
      throw field.rejection(Reason.INVALID_FIELD, "must be an array");
    }
    List<String> items = new ArrayList<>();
    while (in.nextToken() != JsonToken.END_ARRAY) {
      if (!isIdentifier(in.currentToken())) {
        throw field.rejection(Reason.INVALID_FIELD, "may hold only strings and whole numbers");
      }
      if (items.size() == maxItems) {
        throw field.rejection(Reason.TOO_LARGE, "has more than " + maxItems + " items");
      }
      items.add(in.getText());
    }
    return items;
  }

  private static boolean bool(Field field, JsonParser in) {
    if (!in.currentToken().isBoolean()) {
      throw field.rejection(Reason.INVALID_FIELD, "must be true or false");
    }
    return in.currentToken() == JsonToken.VALUE_TRUE;
  }

  private static String knownType(String value) {
    String type = value.toLowerCase(Locale.ROOT);
    if (!TYPES.containsKey(type)) {
      throw Field.TYPE.rejection(
          Reason.UNKNOWN_TYPE, "must be one of " + String.join(", ", TYPES.keySet()));
    }
    return type;
  }

  private static UUID ticket(JsonParser in) throws IOException {
    UUID ticket = Text.uuid(in.getText());
    if (ticket == null) {
      throw Field.TICKET.rejection(Reason.INVALID_FIELD, "must be a UUID in 8-4-4-4-12 form");
    }
    return ticket;
  }

  private static long time(Field field, JsonParser in) throws IOException {
    return switch (in.currentToken()) {
      case VALUE_STRING -> Times.parseIso(field, in.getText());
      case VALUE_NUMBER_INT -> Times.parseMillis(field, in.getText());
      default -> throw Times.invalid(field);
    };
  }

  /** Epoch seconds, read as milliseconds, would destroy a memory as soon as it is stored. */
  private static long expiry(Field field, JsonParser in) throws IOException {
    long timeMs = time(field, in);
    if (in.currentToken().isNumeric() && timeMs > 0 && in.getTextLength() == 10) {
      throw field.rejection(
          Reason.INVALID_FIELD, "looks like epoch seconds: give milliseconds, or ISO 8601");
    }
    return timeMs;
  }

  static boolean isIdentifier(JsonToken token) {
    return token == JsonToken.VALUE_STRING || token == JsonToken.VALUE_NUMBER_INT;
  }

  private static String identifier(Field field, JsonParser in) throws IOException {
    if (!isIdentifier(in.currentToken())) {
      throw field.rejection(Reason.INVALID_FIELD, "must be a string or a whole number");
    }
    return in.getText();
  }

  private static String string(Field field, JsonParser in) throws IOException {
    if (in.currentToken() != JsonToken.VALUE_STRING) {
      throw field.rejection(Reason.INVALID_FIELD, "must be a string");
    }
    return in.getText();
  }
}
