package dev.lethe.agents.langchain4j;

import com.fasterxml.jackson.databind.JsonNode;
import dev.langchain4j.agent.tool.ToolExecutionRequest;
import dev.langchain4j.invocation.InvocationContext;
import dev.langchain4j.service.tool.AiServiceTool;
import dev.langchain4j.service.tool.ToolExecutionResult;
import dev.langchain4j.service.tool.ToolExecutor;
import dev.langchain4j.service.tool.ToolService;
import dev.lethe.client.guard.Arguments;
import dev.lethe.client.guard.Effect;
import dev.lethe.client.guard.ToolCall;
import dev.lethe.client.guard.ToolGuard;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Puts a guard before LangChain4j's tools. Each call of an AI service is a session of its own, and
 * the model gets a refusal as the tool's error.
 *
 * <pre>{@code
 * ToolGuard guard = new ToolGuard(lethe::send, Rules.DEFAULT.protecting(Path.of("/srv/data")));
 * AiServices.builder(Assistant.class).tools(GuardedTools.of(guard, new FileTools()))
 * }</pre>
 */
public final class GuardedTools {
  private GuardedTools() {}

  /** Guards an object's {@code @Tool} methods, whose effects are undeclared. */
  public static List<AiServiceTool> of(ToolGuard guard, Object tools) {
    return of(guard, tools, Map.of());
  }

  /**
   * Guards an object's {@code @Tool} methods.
   *
   * @param effects by the tool's name
   */
  public static List<AiServiceTool> of(ToolGuard guard, Object tools, Map<String, Effect> effects) {
    return ToolService.findTools(tools).stream()
        .map(
            tool -> {
              Effect effect = effects.getOrDefault(tool.name(), Effect.UNDECLARED);
              return tool.toBuilder()
                  .toolExecutor(wrap(guard, effect, tool.toolExecutor()))
                  .build();
            })
        .toList();
  }

  /** Guards one executor, such as a tool provider's. */
  public static ToolExecutor wrap(ToolGuard guard, Effect effect, ToolExecutor executor) {
    return new Guarded(guard, effect, executor);
  }

  private record Guarded(ToolGuard guard, Effect effect, ToolExecutor executor)
      implements ToolExecutor {
    @Override
    public String execute(ToolExecutionRequest request, @Nullable Object memoryId) {
      return refusal(request, memoryId).orElseGet(() -> executor.execute(request, memoryId));
    }

    @Override
    public ToolExecutionResult executeWithContext(
        ToolExecutionRequest request, @Nullable InvocationContext context) {
      return refusal(request, context == null ? null : context.invocationId())
          .map(text -> ToolExecutionResult.builder().isError(true).resultText(text).build())
          .orElseGet(() -> executor.executeWithContext(request, context));
    }

    private Optional<String> refusal(ToolExecutionRequest request, @Nullable Object session) {
      JsonNode arguments = Arguments.parse(request.arguments());
      return guard
          .check(ToolCall.here(String.valueOf(session), request.name(), effect, arguments))
          .map(reason -> "Refused (" + reason.code() + "): " + reason.message());
    }
  }
}
