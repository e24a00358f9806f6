package dev.lethe.inference.search;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import dev.lethe.inference.model.Vectors;
import dev.lethe.inference.torch.Torch;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Judges texts against one target, by the length of a description: the text, plus what it leaves
 * unexplained.
 *
 * <p>Wrong word order and wrong small words move a given text mostly in a few directions, and one
 * wrong edit can undo another there by chance. The objective learns those directions from the edits
 * that were tried, and discounts them. What remains tells right neighbours from wrong ones.
 */
final class Objective implements AutoCloseable {
  private static final int REMEMBERED_CHANGES = 500;
  private static final int FEWEST_CHANGES = 40;
  private static final float RIDGE = 1f;
  private static final double PLAIN_NATS = 100;
  // While content is still missing, a deep discount would hide it.
  private static final float FAR_RIDGE = 4;

  /** What it is worth to shrink the squared miss by a factor of e. */
  private static final double NEAR_NATS = 300;

  // Far from the target a right token explains little, and must still be worth its cost.
  private static final double FAR_NATS = 800;

  /** The distance from which a text counts as far. */
  private static final double FAR = 0.33;

  private final Instruments instruments;
  private final Vocabulary vocabulary;
  private final float[] target;
  private final NDManager manager;
  private final Deque<float[]> changes = new ArrayDeque<>();
  private NDArray metric;
  private double natsPerLogMiss = FAR_NATS;

  Objective(Instruments instruments, Vocabulary vocabulary, float[] vector, NDManager parent) {
    this.instruments = instruments;
    this.vocabulary = vocabulary;
    target = instruments.place(vector);
    manager = Torch.scratch(parent);
    metric = manager.eye(target.length);
  }

  List<Hypothesis> judge(List<int[]> texts) {
    return texts.isEmpty() ? List.of() : judge(texts, instruments.place(texts));
  }

  /** Judges a text anew after {@link #adapt}, without embedding it. */
  Hypothesis rejudge(Hypothesis hypothesis) {
    return judge(List.of(hypothesis.tokens()), List.of(hypothesis.point())).get(0);
  }

  private List<Hypothesis> judge(List<int[]> texts, List<float[]> points) {
    List<float[]> misses = points.stream().map(point -> Vectors.plus(target, -1, point)).toList();
    try (NDManager scratch = Torch.scratch(manager)) {
      List<float[]> pulls = Torch.toRows(Torch.matrix(scratch, misses).matMul(metric));
      return IntStream.range(0, texts.size())
          .mapToObj(
              i ->
                  new Hypothesis(
                      texts.get(i),
                      points.get(i),
                      misses.get(i),
                      pulls.get(i),
                      vocabulary.nats(texts.get(i))))
          .toList();
    }
  }

  /** Lower is better. */
  double cost(Hypothesis hypothesis) {
    return natsPerLogMiss
            * Math.log(Math.max(1e-12, Vectors.dot(hypothesis.miss(), hypothesis.pull())))
        + hypothesis.nats();
  }

  Comparator<Hypothesis> bestFirst() {
    return Comparator.comparingDouble(this::cost);
  }

  /**
   * Orders texts from different steps. It adds the plain distance, lest the best drift where a miss
   * is discounted.
   */
  Comparator<Hypothesis> safestFirst() {
    return Comparator.comparingDouble(
        hypothesis -> cost(hypothesis) + PLAIN_NATS * Math.log(hypothesis.distance()));
  }

  /** Notes how an edit that kept the content moved a text. */
  void observe(float[] change) {
    changes.add(Vectors.unit(change));
    if (changes.size() > REMEMBERED_CHANGES) {
      changes.remove();
    }
  }

  /** Refits to the changes observed. Earlier costs no longer compare. */
  void adapt(Hypothesis best) {
    double farness = Math.min(1, best.distance() / FAR);
    natsPerLogMiss = NEAR_NATS + (FAR_NATS - NEAR_NATS) * farness;
    if (changes.size() >= FEWEST_CHANGES) {
      metric.close();
      metric =
          Torch.consume(
              Torch.matrix(manager, List.copyOf(changes)),
              rows -> Space.ridged(rows, RIDGE + FAR_RIDGE * (float) farness).inverse());
    }
  }

  @Override
  public void close() {
    manager.close();
  }
}
