package dev.lethe.agents.model;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.MissingNode;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads the JSON of tool calls and their results, which a model may have got wrong. */
public final class ToolJson {
  private static final ObjectMapper JSON = new ObjectMapper();

  private ToolJson() {}

  /** Returns a missing node for what is not JSON, since the parser's complaint would quote it. */
  public static JsonNode parse(@Nullable String text) {
    try {
      return JSON.readTree(Objects.requireNonNullElse(text, ""));
    } catch (JsonProcessingException e) {
      return MissingNode.getInstance();
    }
  }
}
