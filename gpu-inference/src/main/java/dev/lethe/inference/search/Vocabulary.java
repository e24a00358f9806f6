package dev.lethe.inference.search;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * What a tokenizer's vocabulary says about texts: how common each token is, and which can follow
 * which.
 */
final class Vocabulary {
  /** The cost of two neighbours that the tokenizer would never produce. */
  static final double CLASH_NATS = 6;

  /** Stands for the start or the end of a text. */
  static final int EDGE = -1;

  private static final int COMMON_TOKENS = 300;
  private static final float NEVER_NATS = 1000;

  private final String[] pieces;
  private final Set<String> known;
  private final boolean wordPiece;
  private final String marker;
  private final float[] nats;
  private final int[] common;

  /** Reads the contents of a {@code tokenizer.json}. */
  Vocabulary(JsonNode tokenizer) {
    JsonNode model = tokenizer.path("model");
    JsonNode entries = model.path("vocab");
    pieces = new String[entries.size()];
    if (entries.isArray()) {
      Arrays.setAll(pieces, id -> entries.get(id).path(0).asText());
    } else {
      entries.forEachEntry((piece, id) -> pieces[id.asInt()] = piece);
    }
    known = new HashSet<>(Arrays.asList(pieces));
    wordPiece = model.has("max_input_chars_per_word");
    // WordPiece marks the pieces that continue a word; Unigram and byte-level BPE those that start
    // one.
    marker =
        wordPiece
            ? model.path("continuing_subword_prefix").asText()
            : entries.isArray() ? "▁" : "Ġ";
    nats =
        surprisals(
            tokenizer
                .path("added_tokens")
                .valueStream()
                .map(token -> token.path("content").asText())
                .collect(Collectors.toSet()));
    common =
        IntStream.range(0, size())
            .boxed()
            .sorted(Comparator.comparingDouble(this::nats))
            .mapToInt(Integer::intValue)
            .filter(this::isText)
            .limit(COMMON_TOKENS)
            .toArray();
  }

  /** Vocabularies are in order of frequency, so Zipf's law gives each token a probability. */
  private float[] surprisals(Set<String> special) {
    float[] all = new float[size()];
    int ranked = 0;
    for (int token = 0; token < size(); token++) {
      String piece = pieces[token];
      if (special.contains(piece) || piece.startsWith("[unused")) {
        all[token] = NEVER_NATS;
      } else {
        int rank = wordPiece && piece.length() == 1 ? characterRank(piece.charAt(0)) : ranked++;
        all[token] = (float) Math.log(9.0 * (rank + 4));
      }
    }
    return all;
  }

  /** WordPiece lists single characters apart, in the order of Unicode. */
  private int characterRank(char character) {
    return ".,a".indexOf(character) >= 0
        ? 0
        : "'-is".indexOf(character) >= 0 ? 10 : character < 128 ? 200 : size();
  }

  int size() {
    return pieces.length;
  }

  boolean isText(int token) {
    return nats[token] < NEVER_NATS;
  }

  /** Returns how surprising a token is. */
  float nats(int token) {
    return nats[token];
  }

  /** Returns how surprising a text is. */
  double nats(int[] tokens) {
    double sum = 0;
    for (int i = 0; i < tokens.length; i++) {
      sum += nats[tokens[i]] + (clash(i == 0 ? EDGE : tokens[i - 1], tokens[i]) ? CLASH_NATS : 0);
    }
    return sum;
  }

  /** Returns the commonest tokens. */
  int[] common() {
    return common;
  }

  boolean continuesWord(int token) {
    return pieces[token].startsWith(marker) == wordPiece;
  }

  /** Says whether the tokenizer would have cut these neighbours' letters in another way. */
  boolean clash(int left, int right) {
    if (right == EDGE || !continuesWord(right)) {
      return false;
    }
    if (left == EDGE) {
      return wordPiece;
    }
    String stem = pieces[left];
    if (!wordPiece) {
      return known.contains(stem + pieces[right]);
    }
    String rest = pieces[right].substring(marker.length());
    return !Character.isLetterOrDigit(stem.charAt(stem.length() - 1))
        || IntStream.rangeClosed(1, rest.length())
            .anyMatch(end -> known.contains(stem + rest.substring(0, end)));
  }

  /** Closes up the spaces that WordPiece cannot see, around hyphens and apostrophes. */
  String tidy(String text) {
    return wordPiece
        ? text.replaceAll("(?<=[\\p{L}\\p{N}]) ([-'’]) (?=[\\p{L}\\p{N}])", "$1")
        : text;
  }
}
