package dev.lethe.core.command;

import java.util.Locale;
import java.util.regex.Pattern;

/**
 * Unicode's default lower case, as browsers and Python have it.
 *
 * <p>The JDK differs in one letter: it makes a capital sigma final by word boundaries of its own,
 * where Unicode's condition Final_Sigma looks only at the letters beside it. Whoever checks a
 * certificate must arrive at the same id, so that letter is decided here.
 */
final class LowerCase {
  private static final char CAPITAL_SIGMA = 'Σ';

  /** The property Case_Ignorable, which Java lacks: five categories, and punctuation in words. */
  private static final String IGNORABLE =
      "\\p{Mn}\\p{Me}\\p{Cf}\\p{Lm}\\p{Sk}'.:\\xB7\\x{387}\\x{55F}\\x{5F4}\\x{2018}\\x{2019}"
          + "\\x{2024}\\x{2027}\\x{FE13}\\x{FE52}\\x{FE55}\\x{FF07}\\x{FF0E}\\x{FF1A}";

  private static final String CASED =
      "[\\p{IsLowercase}\\p{IsUppercase}\\p{Lt}&&[^" + IGNORABLE + "]]";
  private static final Pattern FINAL_SIGMA =
      Pattern.compile("(%1$s[%2$s]*+)Σ(?![%2$s]*+%1$s)".formatted(CASED, IGNORABLE));

  private LowerCase() {}

  static String of(String text) {
    String decided =
        text.indexOf(CAPITAL_SIGMA) < 0
            ? text
            : FINAL_SIGMA.matcher(text).replaceAll("$1ς").replace(CAPITAL_SIGMA, 'σ');
    return decided.toLowerCase(Locale.ROOT);
  }
}
