package dev.lethe.core.command;

/** What became of a command. */
public enum Outcome {
  STORED("stored"),
  ERASED("erased"),
  ALREADY_ERASED("already-erased"),
  DEFERRED("deferred"),
  APPLIED("applied"),
  /** A valid command that policy forbids. */
  REFUSED("refused"),
  /** Bad input. */
  REJECTED("rejected");

  private final String wire;

  Outcome(String wire) {
    this.wire = wire;
  }

  public String wire() {
    return wire;
  }

  /** Reverses {@link #wire}, or throws {@link IllegalArgumentException}. */
  public static Outcome ofWire(String wire) {
    for (Outcome outcome : values()) {
      if (outcome.wire.equals(wire)) {
        return outcome;
      }
    }
    throw new IllegalArgumentException("unknown outcome");
  }
}
