package dev.lethe.store.keyring;

import dev.lethe.core.crypto.Primitives;
import dev.lethe.core.subject.Pepper;
import dev.lethe.store.vault.Vault;
import java.util.HexFormat;
import java.util.List;

/**
 * Names of roots in the vault: {@code root-<installation>-<rotation>-<random>}.
 *
 * <p>The first part keeps installations that share a vault from destroying each other's roots. The
 * last tells a rotation's root from one that a lost database drew for the same number.
 */
public final class RootNames {
  private static final int TAG_BYTES = 4;

  private final String prefix;

  public RootNames(Pepper pepper) {
    byte[] tag = pepper.authenticate("installation", new byte[0]);
    prefix = "root-" + HexFormat.of().formatHex(tag, 0, TAG_BYTES) + "-";
  }

  public String first() {
    return prefix + "0-first";
  }

  public String draw(long rotation) {
    return prefix + rotation + "-" + HexFormat.of().formatHex(Primitives.random(TAG_BYTES));
  }

  /** Returns the rotation that made a root. */
  public static long number(String root) {
    return Long.parseLong(root.split("-", -1)[2]);
  }

  /** Returns this installation's roots that are not confirmed gone. */
  public List<String> in(Vault vault) {
    return vault.roots().stream().filter(root -> root.startsWith(prefix)).toList();
  }
}
