package dev.lethe.inference.search;

import dev.lethe.inference.model.Vectors;

/**
 * A text that has been embedded and judged.
 *
 * @param point where it lies
 * @param miss from there to the target
 * @param pull the miss, as the objective weighs each direction
 * @param nats how surprising the text is
 */
record Hypothesis(int[] tokens, float[] point, float[] miss, float[] pull, double nats) {
  /** Returns one minus its cosine with the target. */
  double distance() {
    return Vectors.dot(miss, miss) / 2;
  }
}
