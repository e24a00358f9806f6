package dev.lethe.inference;

import java.util.ArrayList;
import java.util.List;

/** Turns vectors back into text. Thread-safe until it is closed. */
public interface Inverter extends AutoCloseable {
  /** Returns the embedder whose vectors it inverts. */
  Embedder embedder();

  Budget defaultBudget();

  /**
   * Inverts a vector. On one machine, the same vector and budget always give the same result.
   *
   * @throws Rejection if the vector fails {@link Embedder#check}
   * @throws InterruptedException within a step of the thread's being interrupted
   */
  Inversion invert(float[] vector, Budget budget) throws InterruptedException;

  /** Inverts each vector, after checking them all. */
  default List<Inversion> invert(List<float[]> vectors, Budget budget) throws InterruptedException {
    vectors.forEach(vector -> embedder().check(vector, null));
    List<Inversion> inversions = new ArrayList<>();
    for (float[] vector : vectors) {
      inversions.add(invert(vector, budget));
    }
    return inversions;
  }

  @Override
  void close();
}
