package dev.lethe.inference.search;

import dev.lethe.inference.model.Vectors;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Finds edits worth making together. Their effects on a vector roughly add, so this embeds nothing.
 */
final class Combinations {
  private static final int LONGEST_CHAIN = 5;
  private static final int PAIRS = 5;

  private record Pair(Edit a, Edit b, double cost) {}

  private final Objective objective;
  private final Hypothesis base;

  Combinations(Objective objective, Hypothesis base) {
    this.objective = objective;
    this.base = base;
  }

  /** Takes trials of the base, the best first. */
  Stream<Edit> of(List<Trial> trials) {
    return Stream.concat(chain(trials).stream().limit(LONGEST_CHAIN - 1), pairs(trials));
  }

  /** Joins improving edits for as long as that promises more. */
  private List<Edit> chain(List<Trial> trials) {
    List<Edit> chain = new ArrayList<>();
    Edit joined = new Edit(List.of());
    Hypothesis expected = base;
    for (Trial trial : trials) {
      Hypothesis sum = superpose(expected, trial.result());
      if (objective.cost(trial.result()) < objective.cost(base)
          && objective.cost(sum) < objective.cost(expected)
          && !joined.conflictsWith(trial.edit())) {
        joined = joined.and(trial.edit());
        expected = sum;
        chain.add(joined);
      }
    }
    return chain.subList(Math.min(1, chain.size()), chain.size());
  }

  /**
   * Two edits can help together where each alone does harm, as when one word gives way to another.
   */
  private Stream<Edit> pairs(List<Trial> trials) {
    List<Pair> pairs = new ArrayList<>();
    for (int i = 0; i < trials.size(); i++) {
      for (Trial other : trials.subList(0, i)) {
        Trial trial = trials.get(i);
        pairs.add(
            new Pair(
                other.edit(),
                trial.edit(),
                objective.cost(superpose(other.result(), trial.result()))));
      }
    }
    return pairs.stream()
        .sorted(Comparator.comparingDouble(Pair::cost))
        .filter(pair -> !pair.a.conflictsWith(pair.b))
        .limit(PAIRS)
        .map(pair -> pair.a.and(pair.b));
  }

  /** Predicts the effect of two edits. Only the cost of the result has meaning. */
  private Hypothesis superpose(Hypothesis a, Hypothesis b) {
    return new Hypothesis(
        base.tokens(),
        base.point(),
        sum(a.miss(), b.miss(), base.miss()),
        sum(a.pull(), b.pull(), base.pull()),
        a.nats() + b.nats() - base.nats());
  }

  private static float[] sum(float[] a, float[] b, float[] base) {
    return Vectors.plus(Vectors.plus(a, 1, b), -1, base);
  }
}
