package dev.lethe.core.command;

import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The rules for strings that several fields share. */
final class Text {
  private static final Pattern UUID_FORM =
      Pattern.compile("\\p{XDigit}{8}(?:-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

  private Text() {}

  /** Refuses half a surrogate pair: UTF-8 would turn it into "?" and make two ids one. */
  static String wellFormed(String field, String value) {
    for (int i = 0; i < value.length(); i++) {
      if (Character.isSurrogate(value.charAt(i))) {
        if (!Character.isSupplementaryCodePoint(value.codePointAt(i))) {
          throw new Rejection(
              Reason.INVALID_UNICODE, "'" + field + "' holds half of a UTF-16 surrogate pair");
        }
        i++;
      }
    }
    return value;
  }

  /** Checks an id or a label: not blank, not too long, well formed. */
  static String name(String field, String value, int maxCharacters) {
    if (trim(value).isEmpty()) {
      throw new Rejection(Reason.EMPTY_FIELD, "'" + field + "' is empty");
    }
    if (value.codePointCount(0, value.length()) > maxCharacters) {
      throw new Rejection(
          Reason.TOO_LARGE, "'" + field + "' is longer than " + maxCharacters + " characters");
    }
    return wellFormed(field, value);
  }

  /** Strips Unicode's White_Space, which unlike {@link String#strip} covers no-break spaces. */
  static String trim(String value) {
    int start = 0;
    int end = value.length();
    while (start < end && isWhiteSpace(value.charAt(start))) {
      start++;
    }
    while (start < end && isWhiteSpace(value.charAt(end - 1))) {
      end--;
    }
    return value.substring(start, end);
  }

  static boolean isWhiteSpace(int c) {
    return Character.isSpaceChar(c) || (c >= '\t' && c <= '\r') || c == 0x85;
  }

  static boolean isUuid(String value) {
    return value.length() == 36 && UUID_FORM.matcher(value).matches();
  }

  /** Reads only the 8-4-4-4-12 form; {@link UUID#fromString} also takes "1-2-3-4-5". */
  static @Nullable UUID uuid(String value) {
    return isUuid(value) ? UUID.fromString(value) : null;
  }
}
