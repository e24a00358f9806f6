package dev.lethe.core.entry;

import com.fasterxml.jackson.annotation.JsonValue;
import com.fasterxml.jackson.core.JsonGenerator;
import dev.lethe.core.Wire;
import dev.lethe.core.command.Outcome;
import java.io.IOException;

/** How much an erasure covers. */
public enum Scope {
  /** The whole person. */
  ALL,
  /** Their memories with certain purposes. */
  PURPOSES,
  /** One memory. */
  MEMORY;

  @JsonValue
  public String wire() {
    return Wire.of(this);
  }

  /** Returns the outcome that reports such an erasure as done. */
  public Outcome outcome() {
    return this == MEMORY ? Outcome.APPLIED : Outcome.ERASED;
  }

  /** Says in a report that an erasure is of a part, and so reaches no copy outside Lethe. */
  public static void writePartial(JsonGenerator out, String scope) throws IOException {
    if (!scope.equals(ALL.wire())) {
      out.writeStringField("scope", scope);
      out.writeStringField("otherStores", Entry.Copy.NOT_COVERED);
    }
  }
}
