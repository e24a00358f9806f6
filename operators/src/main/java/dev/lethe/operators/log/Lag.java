package dev.lethe.operators.log;

import java.util.ArrayDeque;
import java.util.Deque;

/** How long a reader has been behind a counter that rises. One thread observes; any may ask. */
final class Lag {
  /** At one a second, more than a day's worth. Beyond it, the lag still never reads too low. */
  private static final int MAX_SAMPLES = 100_000;

  private record Sample(long head, long atMs) {}

  private final Deque<Sample> unread = new ArrayDeque<>();
  private volatile long sinceMs;

  /** Notes where the counter and its reader stand now. */
  void observe(long head, long read, long nowMs) {
    if (unread.isEmpty()) {
      unread.add(new Sample(head, nowMs));
    } else if (unread.getLast().head() < head) {
      long atMs = unread.size() < MAX_SAMPLES ? nowMs : unread.removeLast().atMs();
      unread.add(new Sample(head, atMs));
    }
    // A counter that was set back never reaches its old samples again.
    while (!unread.isEmpty() && (unread.getFirst().head() <= read || head <= read)) {
      unread.removeFirst();
    }
    sinceMs = unread.isEmpty() ? 0 : unread.getFirst().atMs();
  }

  /** Returns when the oldest unread value was first seen, or 0 if there is none. */
  long sinceMs() {
    return sinceMs;
  }
}
