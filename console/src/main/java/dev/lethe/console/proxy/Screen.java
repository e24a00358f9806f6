package dev.lethe.console.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.text.Normalizer;
import java.util.BitSet;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.ahocorasick.trie.Trie;
import org.apache.commons.text.StringEscapeUtils;
import org.jspecify.annotations.Nullable;

/** Looks for personal data in text, in time that is linear in its length. */
final class Screen {
  static final int MAX_LAYERS = 6;

  /** Shorter values would match all over. */
  private static final int MIN_VALUE_LETTERS = 3;

  /** A longer value is known by its start. It bounds how many can end at one position. */
  private static final int MAX_VALUE_LETTERS = 128;

  private static final Pattern ESCAPE =
      Pattern.compile(
          "(?:%\\p{XDigit}{2})++|\\\\u\\p{XDigit}{4}|\\\\[\"\\\\/bfnrt]"
              + "|&(?:\\p{Alpha}{2,8}|#\\d{1,6}|#[xX]\\p{XDigit}{1,5});");
  private static final HexFormat PERCENT = HexFormat.of().withPrefix("%");
  private static final Pattern UNSEEN = Pattern.compile("[\\p{M}\\p{Cf}]");

  private final @Nullable Trie values;

  /** A text's letters and digits, and the places among them where a word may start or end. */
  private record Letters(String text, BitSet breaks) {
    static Letters of(String folded) {
      StringBuilder text = new StringBuilder();
      BitSet breaks = new BitSet();
      breaks.set(0);
      int before = ' ';
      for (int i = 0; i < folded.length(); i += Character.charCount(before)) {
        int c = folded.codePointAt(i);
        if (!continuesWord(before, c)) {
          breaks.set(text.length());
        }
        if (Character.isLetterOrDigit(c)) {
          text.appendCodePoint(c);
        }
        before = c;
      }
      breaks.set(text.length());
      return new Letters(text.toString(), breaks);
    }

    /**
     * Scripts without letter case often have no spaces either, so any of their letters ends one.
     */
    private static boolean continuesWord(int before, int c) {
      return (Character.isLowerCase(before) && Character.isLowerCase(c))
          || (Character.isDigit(before) && Character.isDigit(c));
    }
  }

  Screen(Collection<String> registered) {
    List<String> keywords =
        registered.stream()
            .map(value -> Letters.of(fold(value)).text())
            .filter(
                value ->
                    value.length() >= MIN_VALUE_LETTERS
                        || (value.length() > 1 && Character.isIdeographic(value.charAt(0))))
            .map(value -> value.substring(0, Math.min(value.length(), MAX_VALUE_LETTERS)))
            .toList();
    values = keywords.isEmpty() ? null : Trie.builder().addKeywords(keywords).build();
  }

  /** Takes off one layer of escapes after another. */
  Optional<Refusal> find(String text) {
    String layer = text;
    for (int depth = 0; depth <= MAX_LAYERS; depth++) {
      // In each layer, since what looks like an escape may be none, as in CORP\nancy.
      if (hasValue(layer)) {
        return Optional.of(Refusal.REGISTERED_VALUE);
      }
      String inner = ESCAPE.matcher(layer).replaceAll(e -> Matcher.quoteReplacement(unescape(e)));
      if (inner.equals(layer)) {
        // Only in the last, since JSON writes a line that starts with @app.route as n@app.route.
        return Shapes.find(fold(layer));
      }
      layer = inner;
    }
    return Optional.of(Refusal.TOO_DEEP);
  }

  /** Drops letter case, accents, invisible characters and variants such as full-width digits. */
  static String fold(String text) {
    // Accents go first too, since sorting a long run of them takes quadratic time.
    String apart = Normalizer.normalize(UNSEEN.matcher(text).replaceAll(""), Normalizer.Form.NFKD);
    StringBuilder lower = new StringBuilder(apart.length());
    // By code point: String.toLowerCase looks at the whole word around each sigma.
    UNSEEN
        .matcher(apart)
        .replaceAll("")
        .codePoints()
        .forEach(c -> lower.appendCodePoint(Character.toLowerCase(Character.toUpperCase(c))));
    return lower.toString().replace("ß", "ss");
  }

  private boolean hasValue(String text) {
    if (values == null) {
      return false;
    }
    Letters letters = Letters.of(fold(text));
    AtomicBoolean found = new AtomicBoolean();
    values.parseText(
        letters.text(),
        match -> {
          if (letters.breaks().get(match.getStart())
              && (letters.breaks().get(match.getEnd() + 1) || match.size() == MAX_VALUE_LETTERS)) {
            found.set(true);
          }
          return true;
        });
    return found.get();
  }

  private static String unescape(MatchResult match) {
    String escape = match.group();
    if (escape.charAt(0) == '%') {
      // Nothing declares the encoding of a URL, and older clients write forms in Latin-1.
      byte[] bytes = PERCENT.parseHex(escape);
      String text = new String(bytes, UTF_8);
      return text.contains("\ufffd") ? new String(bytes, ISO_8859_1) : text;
    }
    if (escape.charAt(0) == '&') {
      // HTML 4 lacks this one of XML's.
      return escape.equals("&apos;") ? "'" : StringEscapeUtils.unescapeHtml4(escape);
    }
    return switch (escape.charAt(1)) {
      case 'u' -> String.valueOf((char) HexFormat.fromHexDigits(escape, 2, 6));
      case '"', '\\', '/' -> escape.substring(1);
      default -> " ";
    };
  }
}
