package dev.lethe.core.command;

import dev.lethe.core.Wire;

/** What became of a command. */
public enum Outcome {
  STORED,
  ERASED,
  ALREADY_ERASED,
  DEFERRED,
  APPLIED,
  /** A valid command that policy forbids. */
  REFUSED,
  /** Bad input. */
  REJECTED;

  private final String wire = Wire.of(this);

  public String wire() {
    return wire;
  }

  /** Reverses {@link #wire}, or throws {@link IllegalArgumentException}. */
  public static Outcome ofWire(String wire) {
    return Wire.find(values(), Outcome::wire, wire)
        .orElseThrow(() -> new IllegalArgumentException("unknown outcome"));
  }
}
