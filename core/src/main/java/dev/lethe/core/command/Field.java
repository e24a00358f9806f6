package dev.lethe.core.command;

import static java.util.stream.Collectors.toMap;

import java.util.Arrays;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The top-level fields of a command. */
enum Field {
  TYPE,
  SUBJECT,
  SUBJECTS,
  TENANT,
  ID,
  TICKET,
  BASIS,
  TIME,
  TEXT,
  EMBEDDING,
  METADATA,
  PURPOSE,
  MODEL,
  PURPOSES,
  EXPIRES,
  ALIAS,
  STORE,
  RECORDS,
  SOURCE,
  CONTAINED,
  ACTION,
  VERDICT,
  ARGUMENTS,
  SESSION;

  private static final Map<String, Field> BY_KEY =
      Arrays.stream(values()).collect(toMap(field -> field.key, field -> field));

  final String key = name().toLowerCase(Locale.ROOT);

  static @Nullable Field of(String key) {
    return BY_KEY.get(key);
  }

  Rejection rejection(String code, String cause) {
    return new Rejection(code, "'" + key + "' " + cause);
  }
}
