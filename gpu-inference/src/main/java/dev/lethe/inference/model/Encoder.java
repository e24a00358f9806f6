package dev.lethe.inference.model;

import ai.djl.ndarray.NDArray;
import java.util.function.UnaryOperator;

/** Gives each token a vector. */
interface Encoder {
  /**
   * Returns [batch, length, width].
   *
   * @param tap sees each layer's attention weights, and may replace them
   */
  NDArray encode(Batch batch, UnaryOperator<NDArray> tap);

  int width();
}
