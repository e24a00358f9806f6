package dev.lethe.core.input;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.lethe.core.IntegrityException;
import dev.lethe.core.Wire;
import dev.lethe.core.command.Topics;

/** One of the two input topics, by role. Its real name depends on the configured prefix. */
public enum Lane {
  WRITES,
  COMMANDS;

  private final String wire = Wire.of(this);

  public static Lane parse(String wire) {
    return Wire.find(values(), Lane::wire, wire)
        .orElseThrow(() -> new IntegrityException("unknown input topic role: " + wire));
  }

  @JsonValue
  public String wire() {
    return wire;
  }

  public String topic(Topics topics) {
    return this == WRITES ? topics.writes() : topics.commands();
  }
}
