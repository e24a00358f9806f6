package dev.lethe.store.vault;

import dev.lethe.core.LetheException;

/** The root is destroyed or being destroyed. Trying again will not help. */
public final class RootGoneException extends LetheException {
  private static final long serialVersionUID = 1L;

  public RootGoneException(String root) {
    super("the root key '" + root + "' is destroyed or being destroyed");
  }
}
