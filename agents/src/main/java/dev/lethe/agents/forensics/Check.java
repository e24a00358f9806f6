package dev.lethe.agents.forensics;

import dev.langchain4j.agent.tool.ToolSpecification;
import dev.langchain4j.model.chat.request.json.JsonObjectSchema;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The MCP tools as a model gets them: it chooses one number at most, and never a person or a key.
 */
enum Check {
  SUBJECT_STATUS(
      null, "Say whether the person is erased, and by which erasure.", "subject", "tenant"),
  CHECK_CERTIFICATE("erasure", "Check that erasure's certificate.", "subject", "tenant", "key"),
  CONFIRM_KEY_DESTROYED("erasure", "Try the key that the erasure should have destroyed."),
  VERIFY_LOG("from", "Verify the log from an entry: first 0, then each answer's 'next'.", "key");

  final @Nullable String parameter;
  private final String description;

  @SuppressWarnings("ImmutableEnumChecker") // Set.of is immutable.
  private final Set<String> fixed;

  Check(@Nullable String parameter, String description, String... fixed) {
    this.parameter = parameter;
    this.description = description;
    this.fixed = Set.of(fixed);
  }

  static Optional<Check> named(String tool) {
    return Stream.of(values()).filter(check -> check.tool().equals(tool)).findFirst();
  }

  String tool() {
    return name().toLowerCase(Locale.ROOT);
  }

  ToolSpecification specification(String lacking) {
    JsonObjectSchema.Builder schema = JsonObjectSchema.builder();
    if (parameter != null) {
      schema.addIntegerProperty(parameter).required(parameter);
    }
    return ToolSpecification.builder()
        .name(tool())
        .description(description + " So far, " + lacking + ".")
        .parameters(schema.build())
        .build();
  }

  /** Joins the model's number to those of the caller's values that this tool takes. */
  Map<String, Object> arguments(Map<String, String> callers, long number) {
    Map<String, Object> arguments = new HashMap<>(callers);
    arguments.keySet().retainAll(fixed);
    if (parameter != null) {
      arguments.put(parameter, number);
    }
    return arguments;
  }
}
