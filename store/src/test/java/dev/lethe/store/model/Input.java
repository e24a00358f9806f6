package dev.lethe.store.model;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.Memory;
import java.util.Objects;

/**
 * A command that was sent.
 *
 * @param sentMs its Kafka timestamp; no two are the same
 * @param redone whether it ran before, in a commit that tampering took. It then finds less to count
 */
public record Input(Command command, long sentMs, boolean redone) {
  long timeMs() {
    return Objects.requireNonNullElse(command.header().timeMs(), sentMs);
  }

  Memory memory() {
    return ((Command.Write) command).memory();
  }

  /** The model knows two kinds of expiry: one that has passed when it is sent, and one far off. */
  boolean isLapsed() {
    return memory().expiresMs() != null && memory().expiresMs() <= sentMs;
  }
}
