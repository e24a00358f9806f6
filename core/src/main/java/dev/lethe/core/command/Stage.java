package dev.lethe.core.command;

import dev.lethe.core.Wire;

/** How far an erasure has come, in order. */
public enum Stage {
  /** A hold is in its way, and nothing is erased yet. */
  DEFERRED,

  /** The key is removed and the entry logged; every read fails. */
  SHREDDED,
  /** The entry is under a signed checkpoint in write-once storage; a certificate exists. */
  ANCHORED,
  /** No key that still exists opens any copy. */
  FINAL;

  private final String wire = Wire.of(this);

  public String wire() {
    return wire;
  }

  /** Reverses {@link #wire}, or throws {@link IllegalArgumentException}. */
  public static Stage ofWire(String wire) {
    return Wire.find(values(), Stage::wire, wire)
        .orElseThrow(() -> new IllegalArgumentException("unknown stage"));
  }
}
