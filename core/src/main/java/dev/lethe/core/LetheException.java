package dev.lethe.core;

import org.jspecify.annotations.Nullable;

/** A failure whose message is written for an operator to read. It never quotes personal data. */
public class LetheException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public LetheException(String message) {
    super(message);
  }

  public LetheException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
