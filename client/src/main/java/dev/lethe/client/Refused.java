package dev.lethe.client;

import dev.lethe.core.LetheException;

/** Lethe, or a guard of its own, said no. */
public final class Refused extends LetheException {
  private static final long serialVersionUID = 1L;

  private final String code;

  public Refused(String code, String detail) {
    super(detail);
    this.code = code;
  }

  /** Returns the stable name of the cause, such as {@code erased} or {@code restricted}. */
  public String code() {
    return code;
  }
}
