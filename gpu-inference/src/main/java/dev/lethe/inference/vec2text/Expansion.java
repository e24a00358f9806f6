package dev.lethe.inference.vec2text;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.nn.Activation;
import dev.lethe.inference.model.Dense;
import dev.lethe.inference.torch.Weights;

/** Turns a vector into several input embeddings of a T5. */
record Expansion(Dense first, Dense second) {
  /** The numbers are places in a sequence of Linear, Dropout, GELU and Linear. */
  static Expansion of(Weights weights) {
    return new Expansion(Dense.of(weights.under("0")), Dense.of(weights.under("3")));
  }

  /** Returns [1, tokens, width]. */
  NDArray apply(NDManager manager, float[] vector, int width) {
    return second.apply(Activation.gelu(first.apply(manager.create(vector)))).reshape(1, -1, width);
  }
}
