package dev.lethe.store.commit;

import dev.lethe.core.input.Origin;

/**
 * The records of one partition that a commit covers.
 *
 * @param clearUntil the offset after the last one that was not sealed, or 0
 */
public record Span(long first, long next, long clearUntil) {
  static Span of(Origin origin) {
    long offset = origin.place().offset();
    return new Span(offset, offset + 1, origin.clear() ? offset + 1 : 0);
  }

  Span union(Span other) {
    return new Span(
        Math.min(first, other.first),
        Math.max(next, other.next),
        Math.max(clearUntil, other.clearUntil));
  }
}
