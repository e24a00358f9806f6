package dev.lethe.client.guard;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.core.command.Reason;
import dev.lethe.core.command.Rejection;
import java.util.List;

/**
 * What a tool does to files.
 *
 * @param pathArguments the arguments that say which files it changes; if none, any of them may
 */
public record Effect(boolean readOnly, List<String> pathArguments) {
  /** It may destroy whatever its arguments mention. */
  public static final Effect UNDECLARED = new Effect(false, List.of());

  /** It changes no file. */
  public static final Effect READ_ONLY = new Effect(true, List.of());

  public Effect {
    pathArguments = List.copyOf(pathArguments);
    if (readOnly && !pathArguments.isEmpty()) {
      throw new Rejection(
          Reason.MISPLACED_FIELD, "'pathArguments' does not belong to a read-only tool");
    }
  }

  /** It changes only the files that these arguments name. */
  public static Effect changing(String... pathArguments) {
    return new Effect(false, List.of(pathArguments));
  }

  /** Returns the arguments to look for paths in. A misspelt name must not hide any. */
  List<JsonNode> select(JsonNode arguments) {
    return !pathArguments.isEmpty() && pathArguments.stream().allMatch(arguments::has)
        ? pathArguments.stream().map(arguments::get).toList()
        : List.of(arguments);
  }
}
