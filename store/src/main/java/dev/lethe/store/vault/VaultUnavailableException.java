package dev.lethe.store.vault;

import dev.lethe.core.LetheException;

/** An outage, throttling or missing rights. It says nothing about whether a key exists. */
public final class VaultUnavailableException extends LetheException {
  private static final long serialVersionUID = 1L;

  public VaultUnavailableException(String message) {
    super(message);
  }

  public VaultUnavailableException(String message, Throwable cause) {
    super(message, cause);
  }
}
