package dev.lethe.core.command;

import dev.lethe.core.Wire;

/** The commands that have no fields beyond their {@link Header}. */
public enum Verb {
  /** Accepts new writes about an erased subject, and for purposes that were erased. */
  REOPEN,
  /** Defers erasures. The id names the hold. */
  HOLD,
  /** Lifts the hold with this id. */
  RELEASE,
  /** Stops reads. */
  RESTRICT,
  UNRESTRICT,
  /** Destroys the one memory with this id. */
  FORGET,
  /** Logs that the subject's data is about to be exported. It gives out nothing itself. */
  EXPORT,
  /** Asks what the subject's vectors give away. */
  PROBE;

  /** Returns the value of the {@code type} field. */
  public String wire() {
    return Wire.of(this);
  }
}
