package dev.lethe.agents.langchain4j;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lethe.client.LetheApi;
import dev.lethe.client.Refused;
import dev.lethe.client.SubjectScope;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Outcome;
import dev.lethe.core.command.Result;
import dev.lethe.core.command.Verb;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One person's memories, as both stores use them. */
record Shelf(LetheApi lethe, SubjectScope scope) {
  /** The most that the API returns at once. */
  static final int PAGE = 1000;

  void store(List<Memory> memories) {
    lethe.sendAll(memories.stream().map(scope::write).toList());
  }

  void forget(Collection<String> ids) {
    Command forget = Command.order(Verb.FORGET, scope.subject());
    List<Result> results = lethe.sendAll(ids.stream().distinct().map(forget::withId).toList());
    if (results.stream().anyMatch(result -> result.outcome() == Outcome.DEFERRED)) {
      throw new Refused(
          Outcome.DEFERRED.wire(), "a hold is in the way; the removal runs when it is released");
    }
  }

  Optional<JsonNode> get(String id) {
    return Optional.of(read("memories/get", request().put("id", id))).filter(JsonNode::isObject);
  }

  /** Returns the memories that are nearest by cosine, nearest first. */
  List<JsonNode> nearest(float[] query, int count, Map<String, Object> filter) {
    ObjectNode request = withVectors(filter).put("k", count);
    request.putPOJO("embedding", query);
    return read("search", request).path("hits").valueStream().toList();
  }

  /** Returns the memories that have a vector, with one page in memory at a time. */
  Stream<JsonNode> embedded(Map<String, Object> filter) {
    return Stream.iterate(
            page(filter, null),
            JsonNode::isObject,
            last ->
                last.has("next")
                    ? page(filter, last.get("next").asText())
                    : MissingNode.getInstance())
        .flatMap(page -> page.path("memories").valueStream())
        .filter(memory -> memory.has("embedding"));
  }

  private JsonNode page(Map<String, Object> filter, @Nullable String cursor) {
    return read("memories/list", withVectors(filter).put("limit", PAGE).put("cursor", cursor));
  }

  private ObjectNode withVectors(Map<String, Object> filter) {
    return request().put("embeddings", true).putPOJO("filter", filter.isEmpty() ? null : filter);
  }

  private ObjectNode request() {
    return LetheApi.about(scope.subject());
  }

  /** An erased person has nothing. A restricted one has, and must not be taken to be new. */
  private JsonNode read(String route, ObjectNode request) {
    try {
      return lethe.post(route, request);
    } catch (Refused refused) {
      if (Set.of("erased", "not-found").contains(refused.code())) {
        return MissingNode.getInstance();
      }
      throw refused;
    }
  }
}
