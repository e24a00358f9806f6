package dev.lethe.inference.search;

import ai.djl.ndarray.NDManager;
import dev.lethe.inference.hub.Progress;
import dev.lethe.inference.model.Interrupts;
import dev.lethe.inference.model.Network;
import dev.lethe.inference.model.SentenceModel;
import dev.lethe.inference.model.Vectors;
import dev.lethe.inference.torch.Precision;
import dev.lethe.inference.torch.Torch;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The search for a vector's text, with all that it knows of one model. Thread-safe. */
public final class Search implements AutoCloseable {
  private static final int STEPS_PER_ADAPTATION = 4;

  /** A text this near the target is worth embedding in full precision. */
  private static final double NEAR = 0.01;

  private final SentenceModel model;
  private final NDManager manager;
  private final Vocabulary vocabulary;
  private final Instruments instruments;

  /**
   * Prepares the search.
   *
   * @param cache the folder that keeps what is measured once for each model
   */
  public Search(SentenceModel model, Path cache, Progress progress) throws InterruptedException {
    this.model = model;
    manager = Torch.scratch(model.manager());
    try {
      vocabulary = new Vocabulary(model.files().json("tokenizer.json"));
      Network network = model.network(Precision.fastest(manager), manager);
      Survey survey = Survey.of(model, network, vocabulary, manager, cache, progress);
      instruments =
          new Instruments(network, survey, vocabulary, model.tokenizer().opening(), manager);
    } catch (InterruptedException | RuntimeException e) {
      manager.close();
      throw e;
    }
  }

  /**
   * Returns the best text found in so many steps. Each of the beam's texts is improved by a walker
   * of its own.
   */
  public String find(float[] vector, int steps, int beam) throws InterruptedException {
    try (Objective objective = new Objective(instruments, vocabulary, vector, manager)) {
      Hypothesis empty = objective.judge(List.of(new int[0])).get(0);
      List<Walker> walkers =
          IntStream.range(0, beam)
              .mapToObj(
                  seed ->
                      new Walker(
                          objective, instruments, vocabulary, model.tokenizer(), empty, seed))
              .toList();
      Hypothesis best = empty;
      for (int step = 1; step <= steps; step++) {
        Interrupts.check();
        Hypothesis before = best;
        walkers.parallelStream()
            .map(walker -> walker.step(before))
            .toList()
            .forEach(changes -> changes.forEach(objective::observe));
        best =
            Stream.concat(Stream.of(before), walkers.stream().map(Walker::current))
                .min(objective.safestFirst())
                .orElseThrow();
        if (!Arrays.equals(best.tokens(), before.tokens()) && matches(best, vector)) {
          break;
        }
        if (step % STEPS_PER_ADAPTATION == 0) {
          objective.adapt(best);
          best = objective.rejudge(best);
          walkers.forEach(Walker::rejudge);
        }
      }
      return text(best);
    }
  }

  private boolean matches(Hypothesis hypothesis, float[] vector) {
    return hypothesis.distance() < NEAR
        && Vectors.cosine(model.embed(List.of(text(hypothesis))).get(0), vector)
            >= Vectors.SAME_TEXT;
  }

  private String text(Hypothesis hypothesis) {
    return vocabulary.tidy(model.tokenizer().decode(hypothesis.tokens()));
  }

  @Override
  public void close() {
    manager.close();
  }
}
