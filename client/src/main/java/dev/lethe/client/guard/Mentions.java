package dev.lethe.client.guard;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import java.net.URLDecoder;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds all that a tool could take for a path: each string, and each word of a command line. */
final class Mentions {
  private static final List<Pattern> WORDS =
      Stream.of(
              "((?:\\\\.|\"[^\"]*+\"|'[^']*+'|[^\\s;|&<>()`])++)",
              "([^\\s;|&<>()`\"'=,:]+)",
              // After an option or a bracket, as in -C/srv and {/srv,/tmp}.
              "(?<!\\S)(?:-\\p{Alpha}|[{\\[])([/.~][^\\s;|&<>()`,]*)",
              "=(\\S+)")
          .map(Pattern::compile)
          .toList();
  private static final Pattern QUOTING = Pattern.compile("[\"'\\\\]");
  private static final Pattern FILE_URL = Pattern.compile("(?is)file:(?://[^/]*)?(/.*)");
  private static final Pattern NO_ESCAPE = Pattern.compile("%(?!\\p{XDigit}{2})");
  private static final Pattern HOME = Pattern.compile("^(?:~|\\$HOME|\\$\\{HOME})(?=/|$)");

  private Mentions() {}

  /** Returns the strings in a value, keys included. */
  static Stream<String> strings(JsonNode value) {
    return value.isTextual()
        ? Stream.of(value.asText())
        : Stream.concat(
            value.propertyStream().map(Map.Entry::getKey),
            value.valueStream().flatMap(Mentions::strings));
  }

  static Stream<String> paths(String text) {
    Stream<String> words =
        WORDS.stream()
            .flatMap(pattern -> pattern.matcher(text).results())
            .map(word -> QUOTING.matcher(word.group(1)).replaceAll(""));
    return Stream.concat(Stream.of(text, text.strip()), words)
        .flatMap(word -> Stream.of(word, expandHome(word), decodeUrl(word)));
  }

  static String expandHome(String path) {
    return HOME.matcher(path)
        .replaceFirst(Matcher.quoteReplacement(System.getProperty("user.home")));
  }

  private static String decodeUrl(String word) {
    Matcher url = FILE_URL.matcher(word);
    if (!url.matches()) {
      return word;
    }
    String escaped = NO_ESCAPE.matcher(url.group(1)).replaceAll("%25").replace("+", "%2B");
    return URLDecoder.decode(escaped, UTF_8);
  }
}
