package dev.lethe.inference.search;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A change to a sequence of tokens. Edits of one sequence that remove different tokens combine. */
record Edit(List<Splice> splices) {
  /** Puts tokens in place of those from one index up to another. */
  record Splice(int from, int to, int[] tokens) {}

  static Edit replace(int from, int to, int... tokens) {
    return new Edit(List.of(new Splice(from, to, tokens)));
  }

  static Edit insert(int at, int... tokens) {
    return replace(at, at, tokens);
  }

  static Edit move(int[] text, int from, int to, int target) {
    return replace(from, to).and(insert(target, Arrays.copyOfRange(text, from, to)));
  }

  /**
   * Exchanges the span from {@code a} to {@code b} with the later one from {@code c} to {@code d}.
   */
  static Edit exchange(int[] text, int a, int b, int c, int d) {
    if (b == c) {
      // Moving the shorter span leaves more for other edits to combine with.
      return b - a < d - c ? move(text, a, b, d) : move(text, c, d, a);
    }
    return replace(a, b, Arrays.copyOfRange(text, c, d))
        .and(replace(c, d, Arrays.copyOfRange(text, a, b)));
  }

  Edit and(Edit other) {
    return new Edit(Stream.concat(splices.stream(), other.splices.stream()).toList());
  }

  /** Says whether the two remove the same token or add the same one. */
  boolean conflictsWith(Edit other) {
    return added().anyMatch(token -> other.added().anyMatch(theirs -> theirs == token))
        || splices.stream()
            .anyMatch(
                mine ->
                    other.splices.stream()
                        .anyMatch(
                            theirs ->
                                Math.max(mine.from, theirs.from) < Math.min(mine.to, theirs.to)));
  }

  IntStream added() {
    return splices.stream().flatMapToInt(splice -> Arrays.stream(splice.tokens));
  }

  int[] applyTo(int[] text) {
    IntStream.Builder result = IntStream.builder();
    for (int at = 0; at <= text.length; at++) {
      boolean kept = at < text.length;
      for (Splice splice : splices) {
        if (splice.from == at) {
          Arrays.stream(splice.tokens).forEach(result);
        }
        kept &= at < splice.from || at >= splice.to;
      }
      if (kept) {
        result.add(text[at]);
      }
    }
    return result.build().toArray();
  }
}
