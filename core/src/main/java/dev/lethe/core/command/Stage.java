package dev.lethe.core.command;

/** How far an erasure has come, in order. */
public enum Stage {
  /** A hold is in its way, and nothing is erased yet. */
  DEFERRED("deferred"),

  /** The key is removed and the entry logged; every read fails. */
  SHREDDED("shredded"),
  /** The entry is under a signed checkpoint in write-once storage; a certificate exists. */
  ANCHORED("anchored"),
  /** No key that still exists opens any copy. */
  FINAL("final");

  private final String wire;

  Stage(String wire) {
    this.wire = wire;
  }

  public String wire() {
    return wire;
  }

  /** Reverses {@link #wire}, or throws {@link IllegalArgumentException}. */
  public static Stage ofWire(String wire) {
    for (Stage stage : values()) {
      if (stage.wire.equals(wire)) {
        return stage;
      }
    }
    throw new IllegalArgumentException("unknown stage");
  }
}
