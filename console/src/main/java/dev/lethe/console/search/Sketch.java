package dev.lethe.console.search;

/**
 * A vector rounded to whole multiples of a step.
 *
 * @param norm the length of the vector itself
 * @param error the length of what rounding took away
 */
record Sketch(int[] multiples, double step, double norm, double error) {
  /** Rounds so that no multiple is beyond {@code ±levels}. */
  static Sketch of(float[] vector, int levels) {
    // Without its sign, a float's bits order as its magnitude does.
    int largest = 0;
    for (float value : vector) {
      largest = Math.max(largest, Float.floatToRawIntBits(value) & Integer.MAX_VALUE);
    }
    double step = largest == 0 ? 1 : Float.intBitsToFloat(largest) / (double) levels;
    double perStep = 1 / step;
    int[] multiples = new int[vector.length];
    double squares = 0;
    double lost = 0;
    for (int i = 0; i < vector.length; i++) {
      double value = vector[i];
      double rounded = Math.rint(value * perStep);
      double rest = value - rounded * step;
      multiples[i] = (int) rounded;
      squares += value * value;
      lost += rest * rest;
    }
    return new Sketch(multiples, step, Math.sqrt(squares), Math.sqrt(lost));
  }
}
