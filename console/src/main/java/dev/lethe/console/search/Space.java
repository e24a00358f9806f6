package dev.lethe.console.search;

import dev.lethe.core.command.Memory;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The vectors that can be compared with each other.
 *
 * @param model null for those whose write named none
 */
public record Space(@Nullable String model, int dimensions) {
  public static Optional<Space> of(Memory memory) {
    return Optional.ofNullable(memory.embedding())
        .map(bytes -> new Space(memory.model(), bytes.length / Float.BYTES));
  }
}
