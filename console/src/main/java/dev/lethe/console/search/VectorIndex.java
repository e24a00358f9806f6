package dev.lethe.console.search;

import static java.util.Objects.requireNonNull;

import dev.lethe.console.request.Problem;
import dev.lethe.store.subject.Memories.Version;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Predicate;

/**
 * Exact nearest neighbours among vectors of one length. Not thread-safe.
 *
 * <p>A scan of float32 waits for memory. So the scan reads a sketch of one byte for each number,
 * which by Cauchy–Schwarz bounds each inner product from above. A vector is scored, in double
 * precision, only if its bound could put it among the best so far. The answer is that of scoring
 * them all.
 */
final class VectorIndex {
  /** More than the relative error of summing the longest vector in double precision. */
  static final double ROUNDING = 1e-10;

  private static final int LEVELS = Byte.MAX_VALUE;

  private record Candidate(int slot, double rank) {}

  /** Of two that rank the same, the one added later is the worse. */
  private static final Comparator<Candidate> WORST_FIRST =
      Comparator.comparingDouble(Candidate::rank).thenComparingInt(candidate -> -candidate.slot());

  private final List<Version> versions = new ArrayList<>();

  /**
   * Each column has four dimensions of every sketch. The JIT turns a loop down a column into SIMD
   * instructions, which it does not for a sum along one vector.
   */
  private final int[][] columns;

  private double[] steps;
  private double[] norms;
  private double[] errors;

  VectorIndex(int dimensions, int capacity) {
    columns = new int[(dimensions + 3) / 4][capacity];
    steps = new double[capacity];
    norms = new double[capacity];
    errors = new double[capacity];
  }

  void add(Version version) {
    int slot = versions.size();
    if (slot == steps.length) {
      grow(slot + slot / 4 + 8);
    }
    Sketch sketch = Sketch.of(vector(version), LEVELS);
    int[] m = Arrays.copyOf(sketch.multiples(), 4 * columns.length);
    for (int c = 0, i = 0; c < columns.length; c++, i += 4) {
      columns[c][slot] =
          (m[i] << 24) | ((m[i + 1] & 0xFF) << 16) | ((m[i + 2] & 0xFF) << 8) | (m[i + 3] & 0xFF);
    }
    steps[slot] = sketch.step();
    norms[slot] = sketch.norm();
    errors[slot] = sketch.error();
    versions.add(version);
  }

  /** Returns the nearest {@code k} that are wanted, nearest first. */
  List<Hit> search(float[] query, Metric metric, int k, Predicate<Version> wanted) {
    // As fine as it can be without a sum overflowing.
    Sketch q = Sketch.of(query, Integer.MAX_VALUE / LEVELS / query.length);
    if (metric == Metric.COSINE && q.norm() == 0) {
      throw Problem.invalid("embedding", "is all zeroes, which has no cosine");
    }
    int[] products = products(Arrays.copyOf(q.multiples(), 4 * columns.length));
    PriorityQueue<Candidate> best = new PriorityQueue<>(WORST_FIRST);
    double bar = Double.NEGATIVE_INFINITY;
    for (int slot = 0; slot < products.length; slot++) {
      double norm = norms[slot];
      double atMost =
          products[slot] * q.step() * steps[slot]
              + q.norm() * (errors[slot] + ROUNDING * norm)
              + q.error() * (norm + errors[slot]);
      if (metric.rank(atMost, q.norm(), norm) > bar && wanted.test(versions.get(slot))) {
        best.add(
            new Candidate(
                slot, metric.exactRank(query, vector(versions.get(slot)), q.norm(), norm)));
        if (best.size() > k) {
          best.remove();
        }
        bar = best.size() == k ? best.element().rank() : bar;
      }
    }
    return best.stream()
        .sorted(WORST_FIRST.reversed())
        .map(hit -> new Hit(versions.get(hit.slot()), metric.score(hit.rank())))
        .toList();
  }

  private int[] products(int[] q) {
    int[] sums = new int[versions.size()];
    for (int c = 0, i = 0; c < columns.length; c++, i += 4) {
      addColumn(sums, columns[c], q[i], q[i + 1], q[i + 2], q[i + 3]);
    }
    return sums;
  }

  private static void addColumn(int[] sums, int[] column, int a, int b, int c, int d) {
    for (int slot = 0; slot < sums.length; slot++) {
      int four = column[slot];
      sums[slot] +=
          (four >> 24) * a
              + ((four << 8) >> 24) * b
              + ((four << 16) >> 24) * c
              + ((four << 24) >> 24) * d;
    }
  }

  private void grow(int capacity) {
    Arrays.setAll(columns, c -> Arrays.copyOf(columns[c], capacity));
    steps = Arrays.copyOf(steps, capacity);
    norms = Arrays.copyOf(norms, capacity);
    errors = Arrays.copyOf(errors, capacity);
  }

  private static float[] vector(Version version) {
    return requireNonNull(version.memory().vector());
  }
}
