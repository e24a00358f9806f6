package dev.lethe.client.guard;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.client.SubjectScope;
import dev.lethe.core.command.Ruling;
import java.nio.file.Path;

/**
 * A call that an agent wants to make.
 *
 * @param session names the task, whose calls share a budget
 * @param scope whom it is about. Their erasure destroys the key of its digests
 * @param arguments a missing node if they could not be read
 * @param folder where the tool's relative paths start
 */
public record ToolCall(
    String session,
    SubjectScope scope,
    String tool,
    Effect effect,
    JsonNode arguments,
    Path folder) {
  /** The subject id that calls about nobody in particular are logged under. */
  public static final String NOBODY = "lethe:nobody";

  public ToolCall {
    Ruling.checkAction("tool", tool);
  }

  /** Describes a call of this program's, about the person in scope if there is one. */
  public static ToolCall here(String session, String tool, Effect effect, JsonNode arguments) {
    SubjectScope scope = SubjectScope.current().orElse(SubjectScope.of(NOBODY));
    return new ToolCall(session, scope, tool, effect, arguments, Path.of("").toAbsolutePath());
  }

  @Override
  public String toString() {
    return "ToolCall[" + tool + "]";
  }
}
