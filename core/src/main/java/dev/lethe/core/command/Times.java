package dev.lethe.core.command;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.Locale;

/** Reads a command's {@code time} and {@code expires}. */
final class Times {
  private static final long FIRST_MS = Instant.parse("0001-01-01T00:00:00Z").toEpochMilli();
  private static final long LAST_MS = Instant.parse("9999-12-31T23:59:59.999Z").toEpochMilli();

  // The offset is optional here only so that its absence gets a message of its own.
  private static final DateTimeFormatter FORMAT =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .append(DateTimeFormatter.ISO_LOCAL_DATE)
          .optionalStart()
          .appendLiteral('T')
          .append(DateTimeFormatter.ISO_LOCAL_TIME)
          .optionalStart()
          .parseLenient()
          .appendOffset("+HH", "Z")
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  private Times() {}

  static long parseIso(Field field, String text) {
    try {
      TemporalAccessor time = FORMAT.parse(Text.trim(text).replace(' ', 'T'));
      if (!time.isSupported(ChronoField.OFFSET_SECONDS)) {
        throw field.rejection(
            Reason.INVALID_FIELD,
            "has no UTC offset: end the time of day with Z or an offset such as +02:00");
      }
      return OffsetDateTime.from(time).toInstant().toEpochMilli();
    } catch (DateTimeException e) {
      throw invalid(field);
    } catch (ArithmeticException e) {
      throw outOfRange(field);
    }
  }

  static long parseMillis(Field field, String digits) {
    try {
      return Long.parseLong(digits);
    } catch (NumberFormatException e) {
      throw outOfRange(field);
    }
  }

  static void checkRange(Field field, long timeMs) {
    if (timeMs < FIRST_MS || timeMs > LAST_MS) {
      throw outOfRange(field);
    }
  }

  static Rejection invalid(Field field) {
    return field.rejection(
        Reason.INVALID_FIELD,
        "must be a real date and time in ISO 8601 with an offset, such as"
            + " 2027-01-02T10:00:00Z, or a whole number of epoch milliseconds");
  }

  private static Rejection outOfRange(Field field) {
    return field.rejection(
        Reason.INVALID_FIELD,
        "is outside the years 1 to 9999; a number counts milliseconds since 1970");
  }
}
