package dev.lethe.agents.langchain4j;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.langchain4j.data.document.Metadata;
import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.store.embedding.CosineSimilarity;
import dev.langchain4j.store.embedding.EmbeddingMatch;
import dev.langchain4j.store.embedding.RelevanceScore;
import dev.langchain4j.store.embedding.filter.Filter;
import dev.lethe.core.command.Memory;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Translates between LangChain4j's segments and memories, whoever wrote those. */
final class Segments {
  /** A match must have an id, and a memory need not. */
  private static final String NO_ID = "(no id)";

  private static final ObjectMapper JSON = new ObjectMapper();

  private Segments() {}

  static Memory toMemory(String id, Embedding embedding, @Nullable TextSegment segment) {
    Memory memory =
        segment == null
            ? Memory.ofEmbedding(embedding.vector())
            : Memory.ofText(segment.text())
                .withEmbedding(embedding.vector())
                .withMetadata(JSON.valueToTree(segment.metadata().toMap()).toString());
    return memory.withId(id);
  }

  static EmbeddingMatch<TextSegment> toMatch(JsonNode memory, Embedding query) {
    Embedding embedding = Embedding.from(JSON.convertValue(memory.get("embedding"), float[].class));
    String text = memory.path("text").asText();
    return new EmbeddingMatch<>(
        RelevanceScore.fromCosineSimilarity(CosineSimilarity.between(query, embedding)),
        memory.path("id").asText(NO_ID),
        embedding,
        text.trim().isEmpty() ? null : TextSegment.from(text, metadata(memory)));
  }

  static boolean passes(JsonNode memory, @Nullable Filter filter) {
    try {
      return filter == null || filter.test(metadata(memory));
    } catch (IllegalArgumentException e) {
      // Not chained: LangChain4j's message quotes the stored value.
      throw new IllegalArgumentException("the filter compares a key with a value of another type");
    }
  }

  /** LangChain4j has only strings and numbers, so any other value becomes its JSON. */
  private static Metadata metadata(JsonNode memory) {
    Map<String, Object> values = new HashMap<>();
    memory
        .path("metadata")
        .forEachEntry(
            (key, value) -> {
              if (value.isInt() || value.isLong() || value.isDouble()) {
                values.put(key, value.numberValue());
              } else if (!value.isNull()) {
                values.put(key, value.isTextual() ? value.asText() : value.toString());
              }
            });
    values.keySet().removeIf(key -> key.trim().isEmpty());
    return Metadata.from(values);
  }
}
