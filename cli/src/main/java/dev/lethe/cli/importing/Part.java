package dev.lethe.cli.importing;

import dev.lethe.core.Wire;

/** The fields of a write that can come from a table. */
public enum Part {
  ID,
  SUBJECT,
  TEXT,
  EMBEDDING,
  METADATA,
  TIME;

  /** Returns its name in a command, which is also its option's. */
  String wire() {
    return Wire.of(this);
  }
}
