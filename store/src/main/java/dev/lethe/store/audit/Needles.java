package dev.lethe.store.audit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** A text in each of the encodings in which a file might hold it. */
final class Needles {
  /** Shorter needles turn up by chance in a few gigabytes of ciphertext. */
  static final int MIN_BYTES = 6;

  /** Encoding by name, then the bytes to look for, one character each and in lower case. */
  private final Map<String, String> forms = new LinkedHashMap<>();

  Needles(String text) {
    byte[] utf8 = text.getBytes(UTF_8);
    add("UTF-8", new String(utf8, ISO_8859_1));
    add("UTF-16", new String(text.getBytes(UTF_16LE), ISO_8859_1));
    add("hexadecimal", HexFormat.of().formatHex(utf8));
    // Base64 spells the same bytes in three ways, by where they start.
    for (int skip = 0; skip < 3 && utf8.length - skip >= MIN_BYTES; skip++) {
      int whole = (utf8.length - skip) / 3 * 3;
      add(
          "base64" + " ".repeat(skip),
          Base64.getEncoder().encodeToString(Arrays.copyOfRange(utf8, skip, skip + whole)));
    }
  }

  /** Returns the encodings in which a window, put in lower case, holds the text. */
  List<String> foundIn(String lowerCase) {
    return forms.entrySet().stream()
        .filter(form -> lowerCase.contains(form.getValue()))
        .map(form -> form.getKey().strip())
        .distinct()
        .toList();
  }

  private void add(String encoding, String needle) {
    forms.put(encoding, needle.toLowerCase(Locale.ROOT));
  }
}
