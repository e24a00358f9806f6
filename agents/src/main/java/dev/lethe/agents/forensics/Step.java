package dev.lethe.agents.forensics;

import com.fasterxml.jackson.databind.JsonNode;

/**
 * One call that a model asked for.
 *
 * @param number the erasure or the first entry that the model chose; -1 if the tool takes neither
 * @param result the tool's answer, or {@code {"error": ...}} if the check did not run
 */
public record Step(String tool, long number, JsonNode result) {
  boolean answered() {
    return result.isObject() && !result.has("error");
  }
}
