package dev.lethe.core.command;

import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Words the rejection of a key that Lethe does not know.
 *
 * <p>The message goes to a topic that no erasure reaches, and a key can be data: an address, a
 * name, a number. So it is quoted only if it is a slip for a known field, or if it is written as
 * programmers write field names, stands in a command that has a subject, and shares no word with
 * that subject. Any other key is given by its place in the object.
 */
final class UnknownField {
  private static final int MAX_LENGTH = 32;
  private static final Pattern PLAIN = Pattern.compile("_?[a-z]+(?:[_A-Z-][a-z]+){0,3}[0-9]?");
  private static final Pattern WORD_BREAK = Pattern.compile("[_0-9-]|(?=[A-Z])");

  /** What other memory stores call Lethe's fields, in lower case and without separators. */
  private static final Map<String, Field> SYNONYMS =
      Map.of(
          "user", Field.SUBJECT,
          "userid", Field.SUBJECT,
          "subjectid", Field.SUBJECT,
          "tenantid", Field.TENANT,
          "content", Field.TEXT,
          "memory", Field.TEXT,
          "vector", Field.EMBEDDING,
          "meta", Field.METADATA,
          "timestamp", Field.TIME,
          "createdat", Field.TIME);

  private UnknownField() {}

  /** {@code place} counts the command's fields from 1. */
  static Rejection rejection(String key, int place, List<String> subjects) {
    Field meant = key.length() > MAX_LENGTH ? null : nearest(key);
    String message;
    if (meant != null) {
      message = "unknown field '" + key + "'; did you mean '" + meant.key + "'?";
    } else if (isPlain(key, subjects)) {
      message = "unknown field '" + key + "'; fields of your own belong in 'metadata'";
    } else {
      message =
          "unknown field at place "
              + place
              + " of the object (its name could be personal data); fields of your own belong in"
              + " 'metadata'";
    }
    return new Rejection(Reason.UNKNOWN_FIELD, message);
  }

  private static boolean isPlain(String key, List<String> subjects) {
    if (subjects.isEmpty() || key.length() > MAX_LENGTH || !PLAIN.matcher(key).matches()) {
      return false;
    }
    String known = String.join(" ", subjects).toLowerCase(Locale.ROOT);
    return WORD_BREAK
        .splitAsStream(key)
        .noneMatch(word -> word.length() > 2 && known.contains(word.toLowerCase(Locale.ROOT)));
  }

  private static @Nullable Field nearest(String key) {
    if (!key.chars().allMatch(c -> c >= ' ' && c <= '~')) {
      return null;
    }
    String bare = key.toLowerCase(Locale.ROOT).replaceAll("[ _-]", "");
    Field nearest = SYNONYMS.get(bare);
    int least = nearest == null ? Integer.MAX_VALUE : 0;
    for (Field field : Field.values()) {
      int slips = distance(bare, field.key);
      if (slips <= allowedSlips(key, field) && slips < least) {
        nearest = field;
        least = slips;
      }
    }
    return nearest;
  }

  /** Short words have many neighbours, first names among them: Tim is one slip from "time". */
  private static int allowedSlips(String key, Field field) {
    if (field.key.length() > 6) {
      return 2;
    }
    return field.key.length() > 2 && key.equals(key.toLowerCase(Locale.ROOT)) ? 1 : 0;
  }

  /** Counts the letters to add, drop, change or swap with a neighbour. */
  private static int distance(String a, String b) {
    int[][] cost = new int[a.length() + 1][b.length() + 1];
    Arrays.setAll(cost[0], j -> j);
    for (int i = 1; i <= a.length(); i++) {
      cost[i][0] = i;
      for (int j = 1; j <= b.length(); j++) {
        int change = cost[i - 1][j - 1] + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        cost[i][j] = Math.min(change, Math.min(cost[i - 1][j], cost[i][j - 1]) + 1);
        if (i > 1
            && j > 1
            && a.charAt(i - 1) == b.charAt(j - 2)
            && a.charAt(i - 2) == b.charAt(j - 1)) {
          cost[i][j] = Math.min(cost[i][j], cost[i - 2][j - 2] + 1);
        }
      }
    }
    return cost[a.length()][b.length()];
  }
}
