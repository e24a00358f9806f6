package dev.lethe.bench;

import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * How much of a sentence a recovered text has. Words are runs of letters and digits, without case
 * or accents, since the default model's tokenizer drops both.
 */
final class Recovery {
  private Recovery() {}

  /** Says whether the text has all the words of the name, whole, in order and with none between. */
  static boolean hasName(String text, String name) {
    return Collections.indexOfSubList(words(text), words(name)) >= 0;
  }

  /**
   * Returns the harmonic mean of precision and recall over words, each counted as often as it
   * occurs.
   */
  static double f1(String text, String sentence) {
    List<String> unmatched = new ArrayList<>(words(sentence));
    words(text).forEach(unmatched::remove);
    return 2.0
        * (words(sentence).size() - unmatched.size())
        / (words(text).size() + words(sentence).size());
  }

  static List<String> words(String text) {
    String plain =
        Normalizer.normalize(text.toLowerCase(Locale.ROOT), Normalizer.Form.NFD)
            .replaceAll("\\p{M}", "");
    return Pattern.compile("[\\p{L}\\p{N}]+")
        .matcher(plain)
        .results()
        .map(word -> word.group())
        .toList();
  }
}
