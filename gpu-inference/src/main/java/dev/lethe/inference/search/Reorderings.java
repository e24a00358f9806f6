package dev.lethe.inference.search;

import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.SplittableRandom;

/**
 * Proposes exchanges of two spans, by how much the neighbours that they make attract each other.
 */
final class Reorderings {
  private static final int LONGEST_DISTANT_SPAN = 2;
  private static final double NOISE = 0.25;

  private record Exchange(int a, int b, int c, int d, double gain) {}

  private Reorderings() {}

  /** Returns the most promising first. */
  static List<Edit> propose(int[] text, double[][] bond, int count, SplittableRandom random) {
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
}
