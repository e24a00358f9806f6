package dev.lethe.core.input;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.lethe.core.IntegrityException;
import dev.lethe.core.command.Topics;

/** One of the two input topics, by role. Its real name depends on the configured prefix. */
public enum Lane {
  WRITES("writes"),
  COMMANDS("commands");

  private final String wire;

  Lane(String wire) {
    this.wire = wire;
  }

  public static Lane parse(String wire) {
    for (Lane lane : values()) {
      if (lane.wire.equals(wire)) {
        return lane;
      }
    }
    throw new IntegrityException("unknown input topic role: " + wire);
  }

  @JsonValue
  public String wire() {
    return wire;
  }

  public String topic(Topics topics) {
    return this == WRITES ? topics.writes() : topics.commands();
  }
}
