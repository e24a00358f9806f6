package dev.lethe.core.entry;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.ObjectWriter;
import com.fasterxml.jackson.databind.json.JsonMapper;
import dev.lethe.core.IntegrityException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;

/** The bytes of log entries. */
public final class Entries {
  private static final ObjectMapper JSON =
      JsonMapper.builder().disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES).build();
  private static final ObjectWriter WRITER = JSON.writerFor(Entry.class);

  private Entries() {}

  public static byte[] encode(Entry entry) {
    try {
      return WRITER.writeValueAsBytes(entry);
    } catch (JsonProcessingException e) {
      throw new UncheckedIOException(e);
    }
  }

  /**
   * Reads an entry.
   *
   * @throws IntegrityException if this release does not know its version or type
   */
  public static Entry decode(byte[] bytes) {
    try {
      JsonNode tree = JSON.readTree(bytes);
      if (tree.path("v").asInt() != Entry.VERSION) {
        throw new IntegrityException(
            "a log entry has version " + tree.get("v") + "; upgrade Lethe");
      }
      return JSON.treeToValue(tree, Entry.class);
    } catch (IOException e) {
      throw new IntegrityException("a log entry is not one that this release can read", e);
    }
  }

  /** Formats a time as entries give it. */
  public static String time(long epochMs) {
    return Instant.ofEpochMilli(epochMs).toString();
  }

  public static String now() {
    return time(System.currentTimeMillis());
  }

  /** Reverses {@link #time}. */
  public static long epochMs(String time) {
    if (time.length() != "2027-01-02T10:00:00.123Z".length() || time.charAt(4) != '-') {
      return Instant.parse(time).toEpochMilli();
    }
    // The one committer reads four for each erasure, and the general parser is slow.
    LocalDateTime utc =
        LocalDateTime.of(
            number(time, 0, 4),
            number(time, 5, 7),
            number(time, 8, 10),
            number(time, 11, 13),
            number(time, 14, 16),
            number(time, 17, 19));
    return utc.toEpochSecond(ZoneOffset.UTC) * 1000 + number(time, 20, 23);
  }

  private static int number(String text, int from, int until) {
    return Integer.parseInt(text, from, until, 10);
  }
}
