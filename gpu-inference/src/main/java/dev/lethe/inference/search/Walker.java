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
  private static final int PROMISING_TOKENS = 3;
  private static final int STEPS_BEFORE_RESTART = 7;
  private static final double PROGRESS_NATS = 2;
  private static final double COMMON_DROPPED = 0.3;
  // A rare token is seldom there by mistake, and slow to find again.
  private static final double RARE_DROPPED = 0.03;
  private static final double RARE_NATS = 9.5;

  private final Objective objective;
  private final Vocabulary vocabulary;
  private final SplittableRandom random;
  private final Proposer proposer;
  private final Bonds bonds;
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
    bonds = new Bonds(instruments, vocabulary);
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
    List<Hypothesis> results =
        new ArrayList<>(
            objective.judge(
                new Combinations(objective, start)
                    .of(trials)
                    .map(edit -> edit.applyTo(start.tokens()))
                    .filter(this::isNew)
                    .toList()));
    results.add(start);
    trials.stream().limit(1).map(Trial::result).forEach(results::add);
    current = Collections.min(results, objective.bestFirst());
    idleSteps = objective.cost(current) < objective.cost(start) - PROGRESS_NATS ? 0 : idleSteps + 1;
    promising =
        trials.stream()
            .filter(trial -> !trial.proposal().kind().keepsContent)
            .sorted(
                Comparator.comparingDouble(
                    trial -> Vectors.dot(trial.result().miss(), trial.result().pull())))
            .flatMapToInt(trial -> trial.edit().added())
            .limit(PROMISING_TOKENS)
            .toArray();
    return trials.stream()
        .filter(trial -> trial.proposal().kind().keepsContent)
        .map(trial -> Vectors.plus(trial.result().point(), -1, start.point()))
        .toList();
  }

  /** Returns the best first. */
  private List<Trial> tryEdits() {
    int[] text = current.tokens();
    float[] direction =
        Vectors.unit(
            Vectors.plus(
                current.pull(), -Vectors.dot(current.pull(), current.point()), current.point()));
    double[][] bond = bonds.estimate(text, direction);
    seen.add(Arrays.toString(text));
    List<Proposer.Proposal> proposals = new ArrayList<>();
    keepNew(
        Reorderings.propose(text, bond, REORDERINGS * DRAWS_PER_EDIT, random).stream()
            .map(edit -> new Proposer.Proposal(Proposer.Kind.REORDER, edit)),
        REORDERINGS,
        proposals);
    keepNew(
        Stream.generate(proposer.propose(text, direction, bond, promising))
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

  /** Drops some tokens and exchanges two spans, to leave a local optimum. */
  private int[] shake(int[] text) {
    int[] rest = Arrays.stream(text).filter(this::survivesShake).toArray();
    int[] cuts =
        IntStream.rangeClosed(0, rest.length)
            .filter(at -> at == rest.length || !vocabulary.continuesWord(rest[at]))
            .toArray();
    int[] at = random.ints(3, 0, cuts.length).map(i -> cuts[i]).sorted().toArray();
    return Edit.exchange(rest, at[0], at[1], at[1], at[2]).applyTo(rest);
  }

  private boolean survivesShake(int token) {
    boolean rare = vocabulary.nats(token) > RARE_NATS || vocabulary.continuesWord(token);
    return random.nextDouble() >= (rare ? RARE_DROPPED : COMMON_DROPPED);
  }

  private boolean isNew(int[] text) {
    return text.length <= MAX_TOKENS
        && Arrays.stream(text).allMatch(token -> token < vocabulary.size())
        && seen.add(Arrays.toString(text));
  }
}
