package dev.lethe.inference.search;

import dev.lethe.inference.model.Vectors;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/** Estimates which tokens of a text are neighbours in the target. */
final class Bonds {
  private static final int SHORTEST_TEXT = 3;
  private static final double MEMORY = 0.5;
  private static final double DEVIATIONS_PER_CLASH = 1.2;

  private record Pair(int left, int right) {}

  private final Instruments instruments;
  private final Vocabulary vocabulary;
  // One gradient is noisy, and the last few texts' gradients err in different ways.
  private Map<Pair, Double> earlier = Map.of();

  Bonds(Instruments instruments, Vocabulary vocabulary) {
    this.instruments = instruments;
    this.vocabulary = vocabulary;
  }

  /**
   * Returns how well each token follows each other, in standard deviations. Token i has the index i
   * + 1, between the text's edges.
   */
  double[][] estimate(int[] text, float[] direction) {
    int size = text.length + 2;
    float[][] attractions =
        text.length < SHORTEST_TEXT
            ? new float[size][size]
            : instruments.attractions(text, direction);
    double deviation =
        Math.sqrt(Arrays.stream(attractions).mapToDouble(row -> Vectors.dot(row, row)).sum()) / size
            + 1e-20;
    double[][] bonds = new double[size][size];
    Map<Pair, Double> now = new HashMap<>();
    for (int i = 0; i < size - 1; i++) {
      for (int j = 1; j < size; j++) {
        Pair pair =
            new Pair(
                i == 0 ? Vocabulary.EDGE : text[i - 1],
                j == size - 1 ? Vocabulary.EDGE : text[j - 1]);
        double bond =
            (1 - MEMORY) * attractions[i][j] / deviation + MEMORY * earlier.getOrDefault(pair, 0.0);
        now.put(pair, bond);
        bonds[i][j] = bond - (vocabulary.clash(pair.left, pair.right) ? DEVIATIONS_PER_CLASH : 0);
      }
    }
    earlier = now;
    return bonds;
  }
}
