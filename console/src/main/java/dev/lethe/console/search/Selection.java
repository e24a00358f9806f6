package dev.lethe.console.search;

import dev.lethe.core.command.Memory;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The memories that a request asks for.
 *
 * @param purpose in its canonical form
 */
public record Selection(@Nullable String purpose, @Nullable Filter filter)
    implements Predicate<Memory> {
  public static final Selection ALL = new Selection(null, null);

  @Override
  public boolean test(Memory memory) {
    return (purpose == null || memory.hasPurposeAmong(Set.of(purpose)))
        && (filter == null || filter.test(memory));
  }

  @Override
  public String toString() {
    return "Selection";
  }
}
