package dev.lethe.inference.model;

/** Arithmetic on single vectors, which is not worth a call to the device. */
public final class Vectors {
  /** A cosine short of one by more than rounding, and by less than any change of a token. */
  public static final double SAME_TEXT = 0.99999;

  private Vectors() {}

  public static double dot(float[] a, float[] b) {
    double sum = 0;
    for (int i = 0; i < a.length; i++) {
      sum += (double) a[i] * b[i];
    }
    return sum;
  }

  public static double cosine(float[] a, float[] b) {
    return Math.min(1, dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b)));
  }

  /** Returns {@code a + factor · b}. */
  public static float[] plus(float[] a, double factor, float[] b) {
    float[] sum = new float[a.length];
    for (int i = 0; i < a.length; i++) {
      sum[i] = a[i] + (float) factor * b[i];
    }
    return sum;
  }

  public static float[] unit(float[] vector) {
    double length = Math.sqrt(dot(vector, vector));
    float[] unit = new float[vector.length];
    for (int i = 0; i < unit.length && length > 0; i++) {
      unit[i] = (float) (vector[i] / length);
    }
    return unit;
  }
}
