package dev.lethe.store.adapter;

import dev.lethe.core.LetheException;

/** A store's failure, in words that are safe to log. It has no cause: drivers quote values. */
public final class AdapterException extends LetheException {
  private static final long serialVersionUID = 1L;

  public AdapterException(String message) {
    super(message);
  }
}
