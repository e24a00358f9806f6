package dev.lethe.inference.search;

import dev.lethe.inference.model.Vectors;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.SplittableRandom;

/**
 * Proposes exchanges of two spans, by how much the neighbours that they make attract each other.
 */
final class Reorderings {
  private static final int SHORTEST_TEXT = 3;
  private static final int LONGEST_DISTANT_SPAN = 2;
  private static final double MEMORY = 0.5;
  private static final double NOISE = 0.25;
  private static final double DEVIATIONS_PER_CLASH = 1.2;

  private record Pair(int left, int right) {}

  private record Exchange(int a, int b, int c, int d, double gain) {}

  private final Instruments instruments;
  private final Vocabulary vocabulary;
  private final SplittableRandom random;
  // One gradient is noisy, and the last few texts' gradients err in different ways.
  private Map<Pair, Double> earlier = Map.of();

  Reorderings(Instruments instruments, Vocabulary vocabulary, SplittableRandom random) {
    this.instruments = instruments;
    this.vocabulary = vocabulary;
    this.random = random;
  }

  /** Returns the most promising first. */
  List<Edit> propose(int[] text, float[] direction, int count) {
    if (text.length < SHORTEST_TEXT) {
      return List.of();
    }
    double[][] bond = bonds(text, instruments.attractions(text, direction));
    PriorityQueue<Exchange> best = new PriorityQueue<>(Comparator.comparingDouble(Exchange::gain));
    for (int a = 0; a < text.length; a++) {
      for (int b = a + 1; b < text.length; b++) {
        for (int c = b; c < (b - a <= LONGEST_DISTANT_SPAN ? text.length : b + 1); c++) {
          int last = c == b ? text.length : Math.min(text.length, c + LONGEST_DISTANT_SPAN);
          for (int d = c + 1; d <= last; d++) {
            double gain = gain(bond, a, b, c, d) - NOISE * Math.log(random.nextExponential());
            best.add(new Exchange(a, b, c, d, gain));
            if (best.size() > count) {
              best.remove();
            }
          }
        }
      }
    }
    return best.stream()
        .sorted(Comparator.comparingDouble(Exchange::gain).reversed())
        .map(exchange -> Edit.exchange(text, exchange.a, exchange.b, exchange.c, exchange.d))
        .toList();
  }

  /**
   * Returns the bonds that an exchange makes, less those that it breaks. Token i has the index i +
   * 1.
   */
  static double gain(double[][] bond, int a, int b, int c, int d) {
    double outer = bond[a][c + 1] + bond[b][d + 1] - bond[a][a + 1] - bond[d][d + 1];
    double inner = b == c ? bond[d][a + 1] : bond[d][b + 1] + bond[c][a + 1] - bond[c][c + 1];
    return outer + inner - bond[b][b + 1];
  }

  private double[][] bonds(int[] text, float[][] attractions) {
    int size = attractions.length;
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
