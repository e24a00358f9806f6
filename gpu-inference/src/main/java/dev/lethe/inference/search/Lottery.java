package dev.lethe.inference.search;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.function.IntToDoubleFunction;

/** Draws numbers with given odds. */
final class Lottery {
  private final int[] tickets;
  private final double[] cumulative;

  /** Takes the logarithm of each ticket's weight. */
  Lottery(int[] tickets, IntToDoubleFunction logWeight) {
    this.tickets = tickets;
    cumulative = Arrays.stream(tickets).mapToDouble(logWeight).toArray();
    double top = Arrays.stream(cumulative).max().orElseThrow();
    double sum = 0;
    for (int i = 0; i < cumulative.length; i++) {
      sum += Math.exp(cumulative[i] - top);
      cumulative[i] = sum;
    }
  }

  int draw(SplittableRandom random) {
    int at =
        Arrays.binarySearch(cumulative, random.nextDouble() * cumulative[cumulative.length - 1]);
    return tickets[at < 0 ? -at - 1 : at];
  }
}
