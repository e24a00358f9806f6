package dev.lethe.inference;

import ai.djl.ndarray.NDManager;
import dev.lethe.inference.hub.ModelFiles;
import dev.lethe.inference.hub.Progress;
import dev.lethe.inference.model.Interrupts;
import dev.lethe.inference.model.Tokenizer;
import dev.lethe.inference.model.Vectors;
import dev.lethe.inference.torch.Torch;
import dev.lethe.inference.vec2text.Corrector;
import dev.lethe.inference.vec2text.Guesser;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Inverts with two models trained for one embedder (Morris et al., arXiv:2310.06816). One guesses;
 * the other corrects the best hypotheses, step after step.
 */
public final class Vec2TextInverter implements Inverter {
  /** The published models' embedder, to be loaded with {@link Embedder#loadBare}. */
  public static final String EMBEDDER = "sentence-transformers/gtr-t5-base";

  public static final String GUESSER = "jxm/gtr__nq__32";
  public static final String CORRECTOR = "jxm/gtr__nq__32__correct";

  public static final Budget DEFAULT_BUDGET = new Budget(20, 4);

  private record Hypothesis(String text, float[] vector, double cosine) {}

  private final Embedder embedder;
  private final NDManager manager;
  private final Guesser guesser;
  private final Corrector corrector;

  private Vec2TextInverter(
      Embedder embedder, NDManager manager, Guesser guesser, Corrector corrector) {
    this.embedder = embedder;
    this.manager = manager;
    this.guesser = guesser;
    this.corrector = corrector;
  }

  /**
   * Loads the two models, each by name or from a folder. They use the embedder's tokenizer. Closing
   * the inverter leaves the embedder open.
   */
  public static Vec2TextInverter load(
      Embedder embedder, String guesserModel, String correctorModel, Progress progress) {
    NDManager manager = Torch.scratch(embedder.model().manager());
    try {
      ModelFiles files = ModelFiles.open(guesserModel, progress);
      Guesser guesser = new Guesser(files, manager);
      requireDimensions(files, guesser.dimensions(), embedder);
      files = ModelFiles.open(correctorModel, progress);
      Corrector corrector = new Corrector(files, manager);
      requireDimensions(files, corrector.dimensions(), embedder);
      return new Vec2TextInverter(embedder, manager, guesser, corrector);
    } catch (RuntimeException e) {
      manager.close();
      throw e;
    }
  }

  private static void requireDimensions(ModelFiles files, int dimensions, Embedder embedder) {
    if (dimensions != embedder.dimensions()) {
      throw files.unusable(
          "it takes "
              + dimensions
              + " dimensions, but "
              + embedder.name()
              + " makes "
              + embedder.dimensions());
    }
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
  public Inversion invert(float[] target, Budget budget) throws InterruptedException {
    embedder.check(target, null);
    Comparator<Hypothesis> bestFirst = Comparator.comparingDouble(Hypothesis::cosine).reversed();
    Set<String> seen = new HashSet<>();
    // The corrector always gives the same answer, so each hypothesis is corrected only once.
    List<Hypothesis> waiting =
        new ArrayList<>(judge(guesser.guess(target, budget.beam()), target, seen));
    Hypothesis best = Collections.min(waiting, bestFirst);
    for (int step = 0;
        step < budget.steps() && !waiting.isEmpty() && best.cosine() < Vectors.SAME_TEXT;
        step++) {
      Interrupts.check();
      waiting.sort(bestFirst);
      List<Hypothesis> beam = waiting.subList(0, Math.min(budget.beam(), waiting.size()));
      List<int[]> corrections =
          beam.parallelStream()
              .flatMap(hypothesis -> correct(target, hypothesis, budget.beam()).stream())
              .toList();
      beam.clear();
      waiting.addAll(judge(corrections, target, seen));
      best = Stream.concat(Stream.of(best), waiting.stream()).min(bestFirst).orElseThrow();
    }
    return new Inversion(best.text(), best.cosine());
  }

  private List<int[]> correct(float[] target, Hypothesis hypothesis, int count) {
    Tokenizer tokenizer = embedder.model().tokenizer();
    return corrector.correct(
        target, tokenizer.frame(tokenizer.encode(hypothesis.text())), hypothesis.vector(), count);
  }

  private List<Hypothesis> judge(List<int[]> written, float[] target, Set<String> seen) {
    List<String> texts =
        written.stream().map(embedder.model().tokenizer()::decode).filter(seen::add).toList();
    List<float[]> vectors = embedder.embed(texts);
    return IntStream.range(0, texts.size())
        .mapToObj(
            i ->
                new Hypothesis(
                    texts.get(i), vectors.get(i), Vectors.cosine(vectors.get(i), target)))
        .toList();
  }

  @Override
  public void close() {
    manager.close();
  }
}
