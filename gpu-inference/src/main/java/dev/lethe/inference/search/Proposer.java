package dev.lethe.inference.search;

import static java.util.Objects.requireNonNull;

import dev.lethe.inference.model.Tokenizer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.IntToDoubleFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Draws edits that add, drop and replace tokens of one text. */
final class Proposer {
  /** The kinds of edit, and how often each is drawn. */
  enum Kind {
    /** Adds a token that points to the target. */
    ADD(12, false),
    /** Tries another place for a token that did well in the last step. */
    PLACE(6, false),
    REPLACE(2, false),
    REPLACE_BY_ALIKE(10, false),
    DROP(6, false),
    /** Small words hardly move a vector, so they are drawn by their frequency. */
    ADD_COMMON(8, true),
    REPLACE_COMMON(7, true),
    MOVE_WORDS(1.5, true),
    /** Joins or splits words, and lets the tokenizer cut them anew. */
    RESPELL(0.5, false),
    /** Comes from {@link Reorderings}. */
    REORDER(0, true);

    final double share;
    final boolean keepsContent;

    Kind(double share, boolean keepsContent) {
      this.share = share;
      this.keepsContent = keepsContent;
    }
  }

  record Proposal(Kind kind, Edit edit) {}

  private static final List<Kind> KINDS = List.of(Kind.values());
  private static final Lottery KIND_ODDS =
      new Lottery(
          IntStream.range(0, KINDS.size()).toArray(), kind -> Math.log(KINDS.get(kind).share));
  private static final int REPLACEABLE = 8;
  private static final int LONGEST_MOVE_WORDS = 4;
  private static final double SHARPNESS = 0.7;
  private static final double WEARINESS = 1.5;
  private static final double LOOSENESS = 1;
  private static final double COMMON_FIT = 1.5;
  private static final double RARITY = 0.3;
  private static final double PATIENCE = 0.9;

  private final Instruments instruments;
  private final Vocabulary vocabulary;
  private final Tokenizer tokenizer;
  private final SplittableRandom random;
  private final Map<Integer, Double> tries = new HashMap<>();

  Proposer(
      Instruments instruments,
      Vocabulary vocabulary,
      Tokenizer tokenizer,
      SplittableRandom random) {
    this.instruments = instruments;
    this.vocabulary = vocabulary;
    this.tokenizer = tokenizer;
    this.random = random;
  }

  /**
   * Returns an endless supply.
   *
   * @param promising tokens to try in other places
   */
  Supplier<Proposal> propose(int[] text, float[] direction, double[][] bonds, int[] promising) {
    tries.values().removeIf(count -> count < 0.1);
    tries.replaceAll((token, count) -> count * PATIENCE);
    Draws draws = new Draws(text, direction, bonds, promising);
    return () -> {
      Kind kind = text.length == 0 ? Kind.ADD : KINDS.get(KIND_ODDS.draw(random));
      return new Proposal(kind, draws.draw(kind));
    };
  }

  private final class Draws {
    private final int[] text;
    private final int[] promising;
    private final int[] wordEdges;

    /** For each gap, the log odds that something is wrong there. */
    private final double[] looseness;

    private final float[] fit;
    private final int[] replaceable;
    private final Lottery missing;
    private final Lottery common;
    private final List<Lottery> alike;

    Draws(int[] text, float[] direction, double[][] bonds, int[] promising) {
      looseness =
          IntStream.rangeClosed(0, text.length)
              .mapToDouble(gap -> -LOOSENESS * Math.max(-2, bonds[gap][gap + 1]))
              .toArray();
      this.text = text;
      this.promising = promising;
      wordEdges =
          IntStream.rangeClosed(0, text.length)
              .filter(at -> at == 0 || at == text.length || !vocabulary.continuesWord(text[at]))
              .toArray();
      replaceable =
          text.length == 0
              ? text
              : IntStream.generate(() -> suspect(token -> 0)).limit(REPLACEABLE).toArray();
      Instruments.Suggestions suggestions =
          instruments.suggest(direction, Arrays.stream(replaceable).map(at -> text[at]).toArray());
      fit = suggestions.fit();
      missing = lottery(suggestions.missing());
      alike = suggestions.alike().stream().map(this::lottery).toList();
      common =
          new Lottery(
              vocabulary.common(),
              token -> COMMON_FIT * fit[token] - vocabulary.nats(token) - weariness(token));
    }

    private Lottery lottery(Map<Integer, Float> odds) {
      int[] tokens = odds.keySet().stream().mapToInt(Integer::intValue).toArray();
      return new Lottery(
          tokens, token -> SHARPNESS * requireNonNull(odds.get(token)) - weariness(token));
    }

    Edit draw(Kind kind) {

      return switch (kind) {
        case ADD -> add(tried(missing));
        case PLACE -> promising.length == 0 ? add(tried(missing)) : place(pick(promising));
        case REPLACE -> replace(suspect(this::misfit), tried(missing));
        case REPLACE_BY_ALIKE -> replaceByAlike();
        case DROP -> replace(suspect(this::misfit));
        case ADD_COMMON -> add(tried(common));
        case REPLACE_COMMON ->
            replace(
                suspect(token -> misfit(token) - RARITY * vocabulary.nats(token)), tried(common));
        case MOVE_WORDS, REORDER -> moveWords();
        case RESPELL -> respell();
      };
    }

    private double weariness(int token) {
      return WEARINESS * Math.log1p(tries.getOrDefault(token, 0.0));
    }

    private int tried(Lottery lottery) {
      int token = lottery.draw(random);
      tries.merge(token, 1.0, Double::sum);
      return token;
    }

    private Edit add(int token) {
      return Edit.insert(gapFor(token), token);
    }

    private Edit place(int token) {
      int at = IntStream.range(0, text.length).filter(i -> text[i] == token).findFirst().orElse(-1);
      return at < 0 ? add(token) : Edit.move(text, at, at + 1, gapFor(token));
    }

    private Edit replaceByAlike() {
      int which = random.nextInt(replaceable.length);
      return replace(replaceable[which], tried(alike.get(which)));
    }

    private static Edit replace(int at, int... tokens) {
      return Edit.replace(at, at + 1, tokens);
    }

    /** Draws the index of a token that is likely to be wrong. */
    private int suspect(IntToDoubleFunction suspicion) {
      return new Lottery(
              IntStream.range(0, text.length).toArray(),
              at -> suspicion.applyAsDouble(text[at]) + (looseness[at] + looseness[at + 1]) / 2)
          .draw(random);
    }

    private double misfit(int token) {
      return -fit[token] / 2;
    }

    private Edit moveWords() {
      int word = random.nextInt(wordEdges.length - 1);
      return Edit.move(text, wordEdges[word], edgeAfter(word, LONGEST_MOVE_WORDS), pick(wordEdges));
    }

    private Edit respell() {
      int word = random.nextInt(wordEdges.length - 1);
      int from = wordEdges[word];
      int to = edgeAfter(word, 2);
      StringBuilder letters =
          new StringBuilder(
              tokenizer.decode(Arrays.copyOfRange(text, from, to)).replaceAll("[ #]", ""));
      if (random.nextBoolean()) {
        letters.insert(
            letters.offsetByCodePoints(
                0, random.nextInt(letters.codePointCount(0, letters.length()) + 1)),
            ' ');
      }
      return Edit.replace(from, to, tokenizer.encode((from == 0 ? "" : " ") + letters));
    }

    private int edgeAfter(int word, int mostWords) {
      return wordEdges[Math.min(wordEdges.length - 1, word + 1 + random.nextInt(mostWords))];
    }

    private int gapFor(int token) {
      if (!vocabulary.continuesWord(token) || text.length == 0) {
        return new Lottery(wordEdges, gap -> looseness[gap]).draw(random);
      }
      // A piece of a word most likely follows a rare token that it does not clash with.
      return new Lottery(
              IntStream.rangeClosed(1, text.length).toArray(),
              gap ->
                  looseness[gap]
                      + RARITY * vocabulary.nats(text[gap - 1])
                      - (vocabulary.clash(text[gap - 1], token) ? 2 : 0))
          .draw(random);
    }

    private int pick(int[] choices) {
      return choices[random.nextInt(choices.length)];
    }
  }
}
