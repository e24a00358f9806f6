package dev.lethe.inference.search;

import dev.lethe.inference.model.Tokenizer;
import dev.lethe.inference.model.Vectors;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** One hypothesis, improved a step at a time. */
final class Walker {
  /** The longest text that is tried. */
  static final int MAX_TOKENS = 64;

  private static final int REORDERINGS = 12;
  private static final int OTHER_EDITS = 28;
  private static final int DRAWS_PER_EDIT = 4;
  private static final int MOST_COMBINED = 5;
  private static final int PROMISING_TOKENS = 3;
  private static final int STEPS_BEFORE_RESTART = 6;
  private static final double PROGRESS_NATS = 2;
  private static final double DROPPED_ON_RESTART = 0.2;

  private record Trial(Proposer.Proposal proposal, Hypothesis result) {}

  private final Objective objective;
  private final Vocabulary vocabulary;
  private final SplittableRandom random;
  private final Proposer proposer;
  private final Reorderings reorderings;
  private final Set<String> seen = new HashSet<>();
  private Hypothesis current;
  private int[] promising = {};
  private int idleSteps;

  Walker(
      Objective objective,
      Instruments instruments,
      Vocabulary vocabulary,
      Tokenizer tokenizer,
      Hypothesis start,
      long seed) {
    this.objective = objective;
    this.vocabulary = vocabulary;
    random = new SplittableRandom(seed);
    proposer = new Proposer(instruments, vocabulary, tokenizer, random);
    reorderings = new Reorderings(instruments, vocabulary, random);
    current = start;
  }

  Hypothesis current() {
    return current;
  }

  void rejudge() {
    current = objective.rejudge(current);
  }

  /**
   * Tries a batch of edits, then the good ones together, and keeps the best.
   *
   * @param best where to start again from, if this walker is stuck
   * @return how the edits that kept the content moved the text
   */
  List<float[]> step(Hypothesis best) {
    if (idleSteps >= STEPS_BEFORE_RESTART) {
      idleSteps = 0;
      seen.clear();
      current = objective.judge(List.of(shake(best.tokens()))).get(0);
    }
    Hypothesis start = current;
    List<Trial> trials = tryEdits();
    List<Hypothesis> results = new ArrayList<>(objective.judge(combinations(trials)));
    results.add(start);
    trials.stream().limit(1).map(Trial::result).forEach(results::add);
    current = Collections.min(results, objective.bestFirst());
    idleSteps = objective.cost(current) < objective.cost(start) - PROGRESS_NATS ? 0 : idleSteps + 1;
    promising =
        trials.stream()
            .filter(trial -> !trial.proposal.kind().keepsContent)
            .sorted(
                Comparator.comparingDouble(
                    trial -> Vectors.dot(trial.result.miss(), trial.result.pull())))
            .flatMapToInt(trial -> trial.proposal.edit().added())
            .limit(PROMISING_TOKENS)
            .toArray();
    return trials.stream()
        .filter(trial -> trial.proposal.kind().keepsContent)
        .map(trial -> Vectors.plus(trial.result.point(), -1, start.point()))
        .toList();
  }

  /** Returns the best first. */
  private List<Trial> tryEdits() {
    int[] text = current.tokens();
    float[] direction =
        Vectors.unit(
            Vectors.plus(
                current.pull(), -Vectors.dot(current.pull(), current.point()), current.point()));
    isNew(text);
    List<Proposer.Proposal> proposals = new ArrayList<>();
    keepNew(
        reorderings.propose(text, direction, REORDERINGS * DRAWS_PER_EDIT).stream()
            .map(edit -> new Proposer.Proposal(Proposer.Kind.REORDER, edit)),
        REORDERINGS,
        proposals);
    keepNew(
        Stream.generate(proposer.propose(text, direction, promising))
            .limit((long) OTHER_EDITS * DRAWS_PER_EDIT),
        OTHER_EDITS,
        proposals);
    List<Hypothesis> results =
        objective.judge(proposals.stream().map(proposal -> proposal.edit().applyTo(text)).toList());
    return IntStream.range(0, results.size())
        .mapToObj(i -> new Trial(proposals.get(i), results.get(i)))
        .sorted(Comparator.comparing(Trial::result, objective.bestFirst()))
        .toList();
  }

  private void keepNew(Stream<Proposer.Proposal> offered, int count, List<Proposer.Proposal> kept) {
    offered
        .filter(proposal -> isNew(proposal.edit().applyTo(current.tokens())))
        .limit(count)
        .forEach(kept::add);
  }

  /** Joins improving edits for as long as the sum of their effects promises more. */
  private List<int[]> combinations(List<Trial> trials) {
    List<Trial> improving =
        trials.stream()
            .filter(trial -> objective.cost(trial.result) < objective.cost(current))
            .toList();
    if (improving.isEmpty()) {
      return List.of();
    }
    Edit first = improving.get(0).proposal.edit();
    Edit joined = first;
    Hypothesis expected = improving.get(0).result;
    List<Edit> combined = new ArrayList<>();
    for (Trial trial : improving.subList(1, improving.size())) {
      Edit edit = trial.proposal.edit();
      Hypothesis sum = superpose(expected, trial.result);
      if (!joined.conflictsWith(edit) && objective.cost(sum) < objective.cost(expected)) {
        joined = joined.and(edit);
        expected = sum;
        combined.add(joined);
        combined.add(first.and(edit));
      }
    }
    return combined.stream()
        .limit(2 * (MOST_COMBINED - 1))
        .map(edit -> edit.applyTo(current.tokens()))
        .filter(this::isNew)
        .toList();
  }

  /**
   * Predicts the effect of two edits of the current text. Only the cost of the result has meaning.
   */
  private Hypothesis superpose(Hypothesis a, Hypothesis b) {
    return new Hypothesis(
        a.tokens(),
        a.point(),
        Vectors.plus(Vectors.plus(a.miss(), 1, b.miss()), -1, current.miss()),
        Vectors.plus(Vectors.plus(a.pull(), 1, b.pull()), -1, current.pull()),
        a.nats() + b.nats() - current.nats());
  }

  /** Drops some words and exchanges two spans, to leave a local optimum. */
  private int[] shake(int[] text) {
    IntStream.Builder kept = IntStream.builder();
    boolean keeping = true;
    for (int token : text) {
      keeping =
          vocabulary.continuesWord(token) ? keeping : random.nextDouble() >= DROPPED_ON_RESTART;
      if (keeping) {
        kept.add(token);
      }
    }
    int[] rest = kept.build().toArray();
    int[] cuts =
        IntStream.rangeClosed(0, rest.length)
            .filter(at -> at == rest.length || !vocabulary.continuesWord(rest[at]))
            .toArray();
    int[] at = random.ints(3, 0, cuts.length).map(i -> cuts[i]).sorted().toArray();
    return Edit.exchange(rest, at[0], at[1], at[1], at[2]).applyTo(rest);
  }

  private boolean isNew(int[] text) {
    return text.length <= MAX_TOKENS
        && Arrays.stream(text).allMatch(token -> token < vocabulary.size())
        && seen.add(Arrays.toString(text));
  }
}
