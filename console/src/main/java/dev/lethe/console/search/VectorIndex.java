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

  /**
   * Fewer vectors than this are simply all scored. The JIT compiles the scan for the lengths that
   * it has seen, and after many short ones it would use no SIMD for the long ones either.
   */
  private static final int SCAN_FROM = 256;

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
    boolean few = versions.size() < SCAN_FROM;
    int[] products = few ? new int[versions.size()] : products(q.multiples());
    PriorityQueue<Candidate> best = new PriorityQueue<>(WORST_FIRST);
    double bar = Double.NEGATIVE_INFINITY;
    for (int slot = 0; slot < products.length; slot++) {
      double norm = norms[slot];
      double atMost =
          products[slot] * q.step() * steps[slot]
              + q.norm() * (errors[slot] + ROUNDING * norm)
              + q.error() * (norm + errors[slot]);
      if ((few || metric.rank(atMost, q.norm(), norm) > bar) && wanted.test(versions.get(slot))) {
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
    for (int i = 0; i < q.length; i++) {
      addDimension(sums, columns[i / 4], Byte.SIZE * (i % 4), q[i]);
    }
    return sums;
  }

  /** One byte of the four at a time: Java 17 does not reliably vectorise a longer loop body. */
  private static void addDimension(int[] sums, int[] column, int shift, int factor) {
    for (int slot = 0; slot < sums.length; slot++) {
      sums[slot] += ((column[slot] << shift) >> 24) * factor;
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
