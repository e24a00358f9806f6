package dev.lethe.console.search;

import dev.lethe.console.request.Problem;
import java.util.stream.Stream;

/** How near two vectors are. A <em>rank</em> is higher for a nearer one under every metric. */
public enum Metric {
  COSINE("cosine"),
  INNER_PRODUCT("inner-product"),
  L2("l2");

  private final String wire;

  Metric(String wire) {
    this.wire = wire;
  }

  public static Metric ofWire(String wire) {
    return Stream.of(values())
        .filter(metric -> metric.wire.equalsIgnoreCase(wire))
        .findAny()
        .orElseThrow(() -> Problem.invalid("metric", "must be cosine, inner-product or l2"));
  }

  /** Returns the rank that goes with an inner product, and rises with it. */
  double rank(double product, double queryNorm, double norm) {
    return switch (this) {
      case COSINE -> norm == 0 ? 0 : product / (queryNorm * norm);
      case INNER_PRODUCT -> product;
      // Nudged up, since the subtraction can cancel and only a bound is asked of it.
      case L2 -> 2 * product - (1 - VectorIndex.ROUNDING) * (queryNorm * queryNorm + norm * norm);
    };
  }

  double exactRank(float[] query, float[] vector, double queryNorm, double norm) {
    double sum = 0;
    if (this == L2) {
      for (int i = 0; i < query.length; i++) {
        double gap = (double) query[i] - vector[i];
        sum -= gap * gap;
      }
      return sum;
    }
    for (int i = 0; i < query.length; i++) {
      sum += (double) query[i] * vector[i];
    }
    return rank(sum, queryNorm, norm);
  }

  /** Returns the number that a caller sees. */
  double score(double rank) {
    return switch (this) {
      case COSINE -> Math.max(-1, Math.min(1, rank));
      case INNER_PRODUCT -> rank;
      case L2 -> Math.sqrt(Math.abs(rank));
    };
  }
}
