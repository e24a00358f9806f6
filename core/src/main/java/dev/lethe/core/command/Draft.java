package dev.lethe.core.command;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Gathers a command's fields in whatever order they come, then judges them together. */
final class Draft {
  private static final Set<Field> WRITE_ONLY =
      EnumSet.of(
          Field.SUBJECTS, Field.TEXT, Field.EMBEDDING, Field.METADATA, Field.PURPOSE, Field.MODEL);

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
    if (type == null) {
      throw Field.TYPE.rejection(Reason.MISSING_FIELD, "is missing");
    }
    boolean write = type.equals("write");
    for (Field field : given) {
      if (field == Field.ALIAS || (!write && WRITE_ONLY.contains(field))) {
        throw field.rejection(Reason.MISPLACED_FIELD, "does not belong to type '" + type + "'");
      }
    }
    Header header = new Header(subject(), id, ticket, basis, timeMs);
    if (!write) {
      return type.equals("erase") ? new Command.Erase(header) : new Command.Reopen(header);
    }
    if (text == null && embedding == null && metadata == null) {
      throw new Rejection(
          Reason.MISSING_FIELD, "a write needs one of 'text', 'embedding' and 'metadata'");
    }
    return new Command.Write(header, new Memory(id, text, embedding, metadata, purpose, model));
  }

  private void readValue(Field field, JsonParser in) throws IOException {
    switch (field) {
      case TYPE -> type = knownType(string(field, in));
      case SUBJECT -> subjects.add(identifier(field, in));
      case SUBJECTS -> readSubjects(in);
      case TENANT -> tenant = identifier(field, in);
      case ID -> id = identifier(field, in);
      case TICKET -> ticket = ticket(in);
      case BASIS -> basis = string(field, in);
      case TIME -> timeMs = time(in);
      case TEXT -> text = Text.wellFormed(field.key, string(field, in));
      case EMBEDDING -> embedding = Embeddings.read(in);
      case METADATA -> metadata = Metadata.read(in);
      case PURPOSE -> purpose = Text.name(field.key, string(field, in), Limits.LABEL_CHARACTERS);
      case MODEL -> model = Text.name(field.key, string(field, in), Limits.LABEL_CHARACTERS);
      case PURPOSES, EXPIRES ->
          throw field.rejection(Reason.UNSUPPORTED, "is not supported by this release");
      case ALIAS -> in.skipChildren();
    }
  }

  private Subject subject() {
    if (subjects.isEmpty()) {
      throw Field.SUBJECT.rejection(Reason.MISSING_FIELD, "is missing");
    }
    if (given.contains(Field.SUBJECT) && given.contains(Field.SUBJECTS)) {
      throw Field.SUBJECTS.rejection(Reason.MISPLACED_FIELD, "cannot stand beside 'subject'");
    }
    Subject first = Subject.of(tenant, subjects.get(0));
    for (int i = 1; i < subjects.size(); i++) {
      if (!Subject.of(tenant, subjects.get(i)).equals(first)) {
        throw Field.SUBJECTS.rejection(
            Reason.UNSUPPORTED, "with more than one person is not supported by this release");
      }
    }
    return first;
  }

  private void readSubjects(JsonParser in) throws IOException {
    if (in.currentToken() != JsonToken.START_ARRAY) {
      throw Field.SUBJECTS.rejection(Reason.INVALID_FIELD, "must be an array");
    }
    if (in.nextToken() == JsonToken.END_ARRAY) {
      throw Field.SUBJECTS.rejection(Reason.EMPTY_FIELD, "is empty");
    }
    do {
      if (!isIdentifier(in.currentToken())) {
        throw Field.SUBJECTS.rejection(
            Reason.INVALID_FIELD, "may hold only strings and whole numbers");
      }
      subjects.add(in.getText());
    } while (in.nextToken() != JsonToken.END_ARRAY);
  }

  private static String knownType(String value) {
    String type = value.toLowerCase(Locale.ROOT);
    return switch (type) {
      case "write", "erase", "reopen" -> type;
      case "hold", "release", "link", "unlink", "forget", "restrict", "unrestrict", "probe" ->
          throw new Rejection(
              Reason.UNSUPPORTED, "type '" + type + "' is not supported by this release");
      default -> throw Field.TYPE.rejection(Reason.UNKNOWN_TYPE, "must be write, erase or reopen");
    };
  }

  private static UUID ticket(JsonParser in) throws IOException {
    UUID ticket = Text.uuid(in.getText());
    if (ticket == null) {
      throw Field.TICKET.rejection(Reason.INVALID_FIELD, "must be a UUID in 8-4-4-4-12 form");
    }
    return ticket;
  }

  private static long time(JsonParser in) throws IOException {
    return switch (in.currentToken()) {
      case VALUE_STRING -> Times.parseIso(in.getText());
      case VALUE_NUMBER_INT -> Times.parseMillis(in.getText());
      default -> throw Times.invalid();
    };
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
