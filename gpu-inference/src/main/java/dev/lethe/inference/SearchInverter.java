package dev.lethe.inference;

import dev.lethe.inference.hub.CacheFiles;
import dev.lethe.inference.hub.Progress;
import dev.lethe.inference.model.Vectors;
import dev.lethe.inference.search.Search;
import java.nio.file.Path;
import java.util.List;

/**
 * Inverts by search, so it works on any embedder, with no training and no other model. It recovers
 * texts of up to 64 tokens.
 */
public final class SearchInverter implements Inverter {
  public static final Budget DEFAULT_BUDGET = new Budget(150, 1);

  private final Embedder embedder;
  private final Search search;

  SearchInverter(Embedder embedder, Path cache, Progress progress) throws InterruptedException {
    this.embedder = embedder;
    search = new Search(embedder.model(), cache, progress);
  }

  /**
   * Prepares an inverter. The first time for a model this embeds its whole vocabulary, and keeps
   * the result in the user's cache folder. Closing the inverter leaves the embedder open.
   */
  public static SearchInverter create(Embedder embedder, Progress progress)
      throws InterruptedException {
    return new SearchInverter(
        embedder, CacheFiles.root(System.getenv()).resolve("lethe"), progress);
  }

  @Override
  public Embedder embedder() {
    return embedder;
  }

  @Override
  public Budget defaultBudget() {
    return DEFAULT_BUDGET;
  }

  @Override
  public Inversion invert(float[] vector, Budget budget) throws InterruptedException {
    embedder.check(vector, null);
    String text = search.find(vector, budget.steps(), budget.beam());
    return new Inversion(text, Vectors.cosine(embedder.embed(List.of(text)).get(0), vector));
  }

  @Override
  public void close() {
    search.close();
  }
}
