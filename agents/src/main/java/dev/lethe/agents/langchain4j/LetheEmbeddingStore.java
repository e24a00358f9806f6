package dev.lethe.agents.langchain4j;

import com.fasterxml.jackson.databind.JsonNode;
import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.store.embedding.EmbeddingMatch;
import dev.langchain4j.store.embedding.EmbeddingSearchRequest;
import dev.langchain4j.store.embedding.EmbeddingSearchResult;
import dev.langchain4j.store.embedding.EmbeddingStore;
import dev.langchain4j.store.embedding.filter.Filter;
import dev.lethe.client.LetheApi;
import dev.lethe.client.Refused;
import dev.lethe.client.SubjectScope;
import dev.lethe.core.command.Memory;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The memories of one person at a time that have a vector. Each call returns once it is committed.
 *
 * <p>The token needs the roles {@code write} and {@code read}, and {@code erase} to remove.
 */
public final class LetheEmbeddingStore implements EmbeddingStore<TextSegment> {
  private final Supplier<Shelf> shelf;

  /** Serves whoever is in {@link SubjectScope scope} at each call, and refuses one outside any. */
  public LetheEmbeddingStore(LetheApi lethe) {
    this.shelf = () -> new Shelf(lethe, SubjectScope.require());
  }

  /** Serves one person. */
  public LetheEmbeddingStore(LetheApi lethe, SubjectScope scope) {
    this.shelf = () -> new Shelf(lethe, scope);
  }

  @Override
  public String add(Embedding embedding) {
    return addAll(List.of(embedding)).get(0);
  }

  @Override
  public void add(String id, Embedding embedding) {
    addAll(List.of(id), List.of(embedding), null);
  }

  @Override
  public String add(Embedding embedding, @Nullable TextSegment segment) {
    return addAll(List.of(embedding), Collections.singletonList(segment)).get(0);
  }

  @Override
  public List<String> addAll(List<Embedding> embeddings) {
    return addAll(embeddings, null);
  }

  @Override
  public void addAll(
      List<String> ids, List<Embedding> embeddings, @Nullable List<TextSegment> segments) {
    require(
        ids.size() == embeddings.size() && (segments == null || segments.size() == ids.size()),
        "ids, embeddings and segments must be as many");
    List<Memory> memories = new ArrayList<>();
    for (int i = 0; i < ids.size(); i++) {
      TextSegment segment = segments == null ? null : segments.get(i);
      memories.add(Segments.toMemory(ids.get(i), embeddings.get(i), segment));
    }
    shelf.get().store(memories);
  }

  /**
   * Searches exactly. Filters are tested here, since the API's have neither all of LangChain4j's
   * operators nor quite their meaning.
   */
  @Override
  public EmbeddingSearchResult<TextSegment> search(EmbeddingSearchRequest request) {
    Shelf memories = shelf.get();
    Embedding query = request.queryEmbedding();
    long wanted = request.maxResults();
    int asked = (int) Math.min(Shelf.PAGE, request.filter() == null ? wanted : 10 * wanted);
    Map<String, Object> prefilter = Prefilter.of(request.filter());
    List<JsonNode> nearest = memories.nearest(query.vector(), asked, prefilter);
    List<EmbeddingMatch<TextSegment>> matches = best(nearest.stream(), request);
    if (matches.size() < wanted
        && nearest.size() == asked
        && Segments.toMatch(nearest.get(asked - 1), query).score() >= request.minScore()) {
      // More could lie further off. The server has chosen among the models.
      JsonNode model = nearest.get(0).path("model");
      Stream<JsonNode> comparable =
          memories
              .embedded(prefilter)
              .filter(memory -> memory.path("model").equals(model))
              .filter(memory -> memory.get("embedding").size() == query.dimension());
      matches = best(comparable, request);
    }
    return new EmbeddingSearchResult<>(matches);
  }

  @Override
  public void removeAll(Collection<String> ids) {
    require(ids != null && !ids.isEmpty(), "ids cannot be null or empty");
    shelf.get().forget(ids);
  }

  @Override
  public void removeAll(Filter filter) {
    require(filter != null, "filter cannot be null");
    forgetWhere(filter);
  }

  /** Forgets the vectors one by one, and leaves the person open. An erasure is far cheaper. */
  @Override
  public void removeAll() {
    forgetWhere(null);
  }

  private void forgetWhere(@Nullable Filter filter) {
    Shelf memories = shelf.get();
    List<JsonNode> ids =
        memories
            .embedded(Prefilter.of(filter))
            .filter(memory -> Segments.passes(memory, filter))
            .map(memory -> memory.path("id"))
            .toList();
    if (!ids.stream().allMatch(JsonNode::isTextual)) {
      throw new Refused(
          "no-id", "nothing was removed: some of these memories have no id, and need an erasure");
    }
    memories.forget(ids.stream().map(JsonNode::asText).toList());
  }

  private static List<EmbeddingMatch<TextSegment>> best(
      Stream<JsonNode> memories, EmbeddingSearchRequest request) {
    return memories
        .filter(memory -> Segments.passes(memory, request.filter()))
        .map(memory -> Segments.toMatch(memory, request.queryEmbedding()))
        .filter(match -> match.score() >= request.minScore())
        .sorted(Comparator.comparingDouble(match -> -match.score()))
        .limit(request.maxResults())
        .toList();
  }

  private static void require(boolean condition, String message) {
    if (!condition) {
      throw new IllegalArgumentException(message);
    }
  }
}
