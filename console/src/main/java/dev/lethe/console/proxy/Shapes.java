package dev.lethe.console.proxy;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Finds the data that is known by its shape, in {@link Screen#fold folded} text.
 *
 * <p>Every repetition here has a bound, so the work at each position has one too.
 */
final class Shapes {
  /** What the patterns below write by name. A plus sign is a space in forms and queries. */
  private static final Map<String, String> PARTS =
      Map.of(
          "GAP", "[\\s+]{1,4}+",
          "PAD", "[\\s+]{0,4}+",
          "DASH", "[\\s+\\p{Pd}]{1,8}+",
          "LETTER", "[\\p{L}\\d_-]",
          // Not the sign before a decorator in a diff, as in -@app.route.
          "NAME", "[\\p{L}\\d][_-]{0,4}",
          "LABEL", "[\\p{L}\\d_-]{1,63}+",
          // Asked of an address with gaps, which could as well be x @ self.weight.
          "TLD", "(?:[a-z]{2}|com|org|net|edu|gov|mil|info|biz)\\b",
          // Neither the fraction of a number nor the inside of a hexadecimal id.
          "START", "(?=\\d)(?<!\\d)(?<!\\d\\.)(?<!\\d[a-f]{1,8})",
          "END", "(?![a-f]{0,8}\\d)",
          // Single digits count only as a whole run: some part of a long one passes any check.
          "FIRST", "(?<!\\d[\\s+\\p{Pd}]{1,8})\\d");

  private static final Pattern BRACKETED =
      shape("PAD [\\[({] PAD (?:(at|@)|dot|\\.) PAD [\\])}] PAD");

  private static final List<Pattern> ADDRESSES =
      List.of(
          // But not icon@2x.png or lodash@4.17.21.tgz.
          shape("@(?<= NAME @)(?!\\dx\\.|\\d{1,4}\\.\\d)(?: LABEL \\.){1,8}\\p{L}{2}"),
          shape("@(?<= NAME [\\s+]{0,4}@) PAD (?: LABEL (?:\\.| GAP (?:\\.|dot) GAP )){1,8} TLD"),
          shape("@ PAD LETTER (?: GAP LETTER ){1,62}+ PAD \\. PAD \\p{L} GAP \\p{L}"),
          shape("at(?<= LETTER [\\s+]{1,4}at) GAP (?: LABEL GAP dot GAP ){1,8} TLD"));

  /** It only looks ahead, so that a candidate that fails hides none that overlaps it. */
  private static final Pattern CARD =
      shape(
          """
          START (?=( \\d{14,16}+
                   | \\d{4} (?: DASH \\d{4}){3}
                   | \\d{4} (?:\\.\\d{4}){3}
                   | \\d{4} DASH \\d{6} DASH \\d{4,5}+
                   | FIRST (?: DASH \\d){13,15}+ (?! DASH \\d)
                   ) END )""");

  /** The large networks' prefixes and lengths. Luhn's check alone passes every tenth timestamp. */
  private static final Pattern ISSUED =
      Pattern.compile("(?:4\\d|5[1-5]|2[2-7]|35|6[0245])\\d{14}|3[47]\\d{13}|3[0689]\\d{12}");

  private static final List<Pattern> SOCIAL_SECURITY =
      List.of(
          shape("START (?<!\\d-)(\\d{3} DASH \\d{2} DASH \\d{4})(?!-\\d) END"),
          shape("START ( FIRST (?: DASH \\d){8}+)(?! DASH \\d) END"),
          // Nine bare digits are any id, unless a label says otherwise. The "ssn" between the
          // vowels of className or businessNumber is none.
          shape(
              """
              (?: (?<![aeio])ssn | ssn(?![aeiou]) | social.?security )
              \\D{0,24}+ (\\d{3} \\.? \\d{2} \\.? \\d{4}) (?!\\d)"""));

  private static final Pattern ASSIGNED =
      Pattern.compile("(?!000|666|9)\\d{3}(?!00)\\d{2}(?!0000)\\d{4}");

  private static final Pattern NOT_A_DIGIT = Pattern.compile("\\D");

  private Shapes() {}

  static Optional<Refusal> find(String text) {
    String plain = BRACKETED.matcher(text).replaceAll(word -> word.group(1) == null ? "." : "@");
    if (ADDRESSES.stream().anyMatch(address -> address.matcher(plain).find())) {
      return Optional.of(Refusal.EMAIL_ADDRESS);
    }
    if (numbers(CARD, text).filter(ISSUED.asMatchPredicate()).anyMatch(Shapes::passesLuhn)) {
      return Optional.of(Refusal.CARD_NUMBER);
    }
    return SOCIAL_SECURITY.stream()
            .anyMatch(shape -> numbers(shape, text).anyMatch(ASSIGNED.asMatchPredicate()))
        ? Optional.of(Refusal.SOCIAL_SECURITY_NUMBER)
        : Optional.empty();
  }

  /** Compiles words that are each the name of a part, or a piece of a regular expression. */
  private static Pattern shape(String words) {
    return Pattern.compile(
        Stream.of(words.split("\\s+", -1))
            .map(word -> PARTS.getOrDefault(word, word))
            .collect(Collectors.joining()));
  }

  private static Stream<String> numbers(Pattern shape, String text) {
    Matcher matcher = shape.matcher(text);
    return Stream.iterate(matcher, Matcher::find, same -> same)
        .map(found -> NOT_A_DIGIT.matcher(found.group(1)).replaceAll(""));
  }

  private static boolean passesLuhn(String digits) {
    int sum = 0;
    for (int fromEnd = 0; fromEnd < digits.length(); fromEnd++) {
      int value = (digits.charAt(digits.length() - 1 - fromEnd) - '0') << (fromEnd % 2);
      sum += value / 10 + value % 10;
    }
    return sum % 10 == 0;
  }
}
