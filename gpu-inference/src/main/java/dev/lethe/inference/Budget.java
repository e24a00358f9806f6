package dev.lethe.inference;

import dev.lethe.core.LetheException;

/**
 * How much work an inverter may spend on one vector. It is counted in steps rather than time, so
 * that two attempts compare.
 *
 * @param steps rounds of correction; an inverter stops sooner when it has matched the vector
 * @param beam hypotheses improved side by side
 */
public record Budget(int steps, int beam) {
  public static final int MAX_STEPS = 10_000;
  public static final int MAX_BEAM = 64;

  public Budget {
    if (steps < 0 || steps > MAX_STEPS || beam < 1 || beam > MAX_BEAM) {
      throw new LetheException(
          "an inversion takes 0 to " + MAX_STEPS + " steps and a beam of 1 to " + MAX_BEAM);
    }
  }
}
