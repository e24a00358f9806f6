package dev.lethe.client.guard;

import dev.lethe.core.command.Ruling;

/** What one task has asked for so far, in constant space. */
final class Session {
  private static final int LONGEST_CYCLE = 8;

  private final long[] recent = new long[LONGEST_CYCLE];

  /** At each length of cycle, how many calls in a row have equalled the one that far back. */
  private final long[] matches = new long[LONGEST_CYCLE + 1];

  private long calls;

  /** Counts a call. Refused ones count too, or a loop would pass by being interrupted. */
  synchronized Ruling.Verdict count(long call, Rules rules) {
    boolean loops = false;
    for (int length = 1; length <= Math.min(calls, LONGEST_CYCLE); length++) {
      matches[length] = recent[slot(calls - length)] == call ? matches[length] + 1 : 0;
      loops |= matches[length] >= (long) length * rules.repeats();
    }
    recent[slot(calls++)] = call;
    if (calls > rules.budget()) {
      return Ruling.Verdict.OVER_BUDGET;
    }
    return loops ? Ruling.Verdict.LOOP : Ruling.Verdict.ALLOWED;
  }

  private static int slot(long call) {
    return (int) (call % LONGEST_CYCLE);
  }
}
