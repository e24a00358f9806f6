package dev.lethe.client.guard;

import dev.lethe.core.LetheException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * What a guard allows in each session.
 *
 * @param budget how many calls may be asked for, whether or not they are allowed
 * @param repeats how often in a row the same call, or the same cycle of calls, may be made
 * @param protectedPaths files and folders that no tool may change. They need not exist
 */
public record Rules(int budget, int repeats, List<Path> protectedPaths) {
  public static final Rules DEFAULT = new Rules(100, 3, List.of());

  public Rules {
    if (budget < 1 || repeats < 1) {
      throw new LetheException("a guard's budget and repeats must each be at least 1");
    }
    Path here = Path.of("").toAbsolutePath();
    protectedPaths =
        protectedPaths.stream()
            .map(path -> here.resolve(Mentions.expandHome(path.toString())))
            .toList();
  }

  public Rules withBudget(int budget) {
    return new Rules(budget, repeats, protectedPaths);
  }

  public Rules withRepeats(int repeats) {
    return new Rules(budget, repeats, protectedPaths);
  }

  /** Returns these rules with more paths protected. */
  public Rules protecting(Path... more) {
    return new Rules(
        budget, repeats, Stream.concat(protectedPaths.stream(), Stream.of(more)).toList());
  }
}
