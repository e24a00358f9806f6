package dev.lethe.inference.model;

import static java.util.Objects.requireNonNull;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.types.Shape;
import dev.lethe.inference.torch.Precision;
import dev.lethe.inference.torch.Weights;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Multi-head attention. Inputs are [batch, length, width]; heads are [batch, head, length, size].
 */
record Attention(
    Dense query, Dense key, Dense value, Dense output, int heads, Precision precision) {
  /** The keys and values of the tokens attended to. */
  record Memory(NDArray keys, NDArray values) {
    Memory append(Memory next) {
      return new Memory(keys.concat(next.keys, 2), values.concat(next.values, 2));
    }
  }

  /** Loads the four layers, by their names in that order. */
  static Attention of(Weights weights, List<String> names, int heads) {
    List<Dense> layers = names.stream().map(name -> Dense.of(weights.under(name))).toList();
    return new Attention(
        layers.get(0), layers.get(1), layers.get(2), layers.get(3), heads, weights.precision());
  }

  /** Divides the scores by the root of a head's size, once and for all. T5 does not. */
  Attention scaled() {
    float scale = (float) Math.sqrt((double) heads / query.outputs());
    query.weight().muli(scale);
    requireNonNull(query.bias()).muli(scale);
    return this;
  }

  Memory remember(NDArray x) {
    return new Memory(split(key.apply(x)), split(value.apply(x)));
  }

  /**
   * Attends.
   *
   * @param bias added to the scores
   * @param tap sees the attention weights, and may replace them
   */
  NDArray apply(NDArray x, Memory memory, NDArray bias, UnaryOperator<NDArray> tap) {
    NDArray scores = split(query.apply(x)).matMul(memory.keys().swapAxes(2, 3)).addi(bias);
    NDArray weights = precision.narrow(tap.apply(Precision.softmax(scores)));
    Shape shape = x.getShape();
    return output.apply(
        weights.matMul(memory.values()).swapAxes(1, 2).reshape(shape.get(0), shape.get(1), -1));
  }

  private NDArray split(NDArray x) {
    Shape shape = x.getShape();
    return x.reshape(shape.get(0), shape.get(1), heads, -1).swapAxes(1, 2);
  }
}
