package dev.lethe.console.access;

import com.fasterxml.jackson.annotation.JsonValue;
import dev.lethe.core.Wire;
import dev.lethe.core.command.Command;
import java.util.Set;

/** What a token may do. No role includes another. */
public enum TokenRole {
  /** Stores memories. */
  WRITE,
  /** Reads and searches memories. */
  READ,
  /** Sends every command that changes a subject's lifecycle, and follows erasures. */
  ERASE,
  /** Checks erasures and the log. */
  AUDIT,
  /** Exports all that is held about a person, even what is restricted. */
  EXPORT;

  /** Returns the role that may send a command. A type that is added later needs {@link #ERASE}. */
  public static TokenRole toSend(Command command) {
    return Set.of("write", "lineage", "decision").contains(command.type()) ? WRITE : ERASE;
  }

  @JsonValue
  @Override
  public String toString() {
    return Wire.of(this);
  }
}
