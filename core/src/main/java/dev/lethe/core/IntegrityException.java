package dev.lethe.core;

import org.jspecify.annotations.Nullable;

/** Bytes failed a check: a signature, a proof, an authentication tag or their own format. */
public class IntegrityException extends LetheException {
  private static final long serialVersionUID = 1L;

  public IntegrityException(String message) {
    super(message);
  }

  public IntegrityException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
