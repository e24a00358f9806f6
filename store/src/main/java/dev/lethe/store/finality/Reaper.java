package dev.lethe.store.finality;

import dev.lethe.store.keyring.RootNames;
import dev.lethe.store.vault.RootState;
import dev.lethe.store.vault.Vault;
import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;

/** Destroys roots in the vault, and reports which of them are not yet confirmed gone. */
final class Reaper {
  private Reaper() {}

  /**
   * Has the vault destroy each root, again if a deletion was cancelled.
   *
   * @return for those that are not gone, what is waited for
   */
  static Map<String, String> reap(Vault vault, Collection<String> roots) {
    Map<String, String> remaining = new TreeMap<>();
    for (String root : roots) {
      RootState state = vault.state(root);
      // A dying one too: a crash may have cut its destruction short.
      if (!(state instanceof RootState.Gone)) {
        vault.destroy(root);
        state = vault.state(root);
      }
      if (!(state instanceof RootState.Gone)) {
        String when = state instanceof RootState.Dying dying ? ", due at " + dying.due() : "";
        remaining.put(root, "the vault to destroy root " + root + when);
      }
    }
    return remaining;
  }

  /** Says whether a root must be gone before the rotation that made {@code successor} counts. */
  static boolean precedes(String root, String successor) {
    return !root.equals(successor) && RootNames.number(root) <= RootNames.number(successor);
  }
}
