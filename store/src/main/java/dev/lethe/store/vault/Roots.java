package dev.lethe.store.vault;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.core.IntegrityException;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The rules on names and stored bytes that every vault shares. */
final class Roots {
  private static final Pattern NAME = Pattern.compile("[a-z0-9-]{1,64}");
  private static final byte VERSION = 1;

  private Roots() {}

  static boolean isName(String name) {
    return NAME.matcher(name).matches();
  }

  static String checked(String name) {
    if (!isName(name)) {
      throw new IllegalArgumentException("a name in a vault must match " + NAME);
    }
    return name;
  }

  static String destroyable(String root) {
    if (root.equals(Vault.PEPPER)) {
      throw new IllegalArgumentException("the pepper is permanent and cannot be destroyed");
    }
    return checked(root);
  }

  /** Turns the names found in a vault into the answer of {@link Vault#roots}. */
  static List<String> listing(Stream<String> names) {
    return names
        .filter(name -> isName(name) && !name.equals(Vault.PEPPER))
        .distinct()
        .sorted()
        .toList();
  }

  /** Returns the associated data that ties a wrapped key to its root. */
  static byte[] context(String root) {
    return ("lethe-root/" + root).getBytes(UTF_8);
  }

  static byte[] withVersion(byte[] body) {
    byte[] stored = new byte[1 + body.length];
    stored[0] = VERSION;
    System.arraycopy(body, 0, stored, 1, body.length);
    return stored;
  }

  static byte[] withoutVersion(byte[] stored) {
    if (stored.length < 2 || stored[0] != VERSION) {
      throw new IntegrityException("a stored key is cut short or has an unknown format version");
    }
    return Arrays.copyOfRange(stored, 1, stored.length);
  }
}
