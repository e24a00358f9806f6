package dev.lethe.store.vault;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.crypto.Secret;
import java.util.List;

/**
 * Holds the root keys, the only keys that are really destroyed. Safe for many threads and
 * processes.
 *
 * <p>The caller chooses each root's name, matching {@code [a-z0-9-]{1,64}}, records it before
 * creating it, and never reuses it. Any method throws {@link VaultUnavailableException} when the
 * vault cannot answer. An outage never shows as {@link RootState.Gone}.
 */
public interface Vault extends AutoCloseable {
  /**
   * The one permanent key. It is created and used as a root is, but never listed or destroyed.
   * Create it first, and only when setting up a deployment: finding it is how a vault knows that it
   * looks in the right place before it calls a root gone.
   */
  String PEPPER = "pepper";

  /** Makes the root unless it exists. It never replaces a key. */
  void create(String root);

  /**
   * Encrypts a key under the root.
   *
   * @throws RootGoneException if the root is dying or gone
   */
  byte[] wrap(String root, Secret key);

  /**
   * Reverses {@link #wrap}.
   *
   * @throws RootGoneException if the root is dying or gone
   * @throws IntegrityException if the bytes were changed or made under another root
   */
  Secret unwrap(String root, byte[] wrapped);

  /** Starts the root's destruction, or starts it again if someone cancelled it. Idempotent. */
  void destroy(String root);

  /** Returns the root's state. One that was never created is gone. */
  RootState state(String root);

  /** Returns every root that is live or dying, sorted by name, without {@link #PEPPER}. */
  List<String> roots();

  /** Returns how many requests this instance has made of the key store. */
  long calls();

  @Override
  void close();
}
