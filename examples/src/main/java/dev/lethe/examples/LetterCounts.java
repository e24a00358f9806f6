package dev.lethe.examples;

import dev.langchain4j.data.embedding.Embedding;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.model.embedding.EmbeddingModel;
import dev.langchain4j.model.output.Response;
import java.util.List;

/** Stands in for an embedding model, so that nothing is downloaded. It only counts letters. */
public final class LetterCounts implements EmbeddingModel {
  private static final int DIMENSIONS = 32;

  @Override
  public Response<List<Embedding>> embedAll(List<TextSegment> segments) {
    return Response.from(segments.stream().map(LetterCounts::count).toList());
  }

  private static Embedding count(TextSegment segment) {
    float[] counts = new float[DIMENSIONS];
    segment.text().chars().filter(Character::isLetter).forEach(c -> counts[c % DIMENSIONS]++);
    return Embedding.from(counts);
  }
}
