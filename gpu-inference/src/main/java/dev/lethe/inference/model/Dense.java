package dev.lethe.inference.model;

import ai.djl.ndarray.NDArray;
import ai.djl.nn.core.Linear;
import dev.lethe.inference.torch.Weights;
import org.jspecify.annotations.Nullable;

/** A linear layer. */
public record Dense(NDArray weight, @Nullable NDArray bias) {
  public static Dense of(Weights weights) {
    return new Dense(weights.get("weight"), weights.has("bias") ? weights.get("bias") : null);
  }

  public NDArray apply(NDArray x) {
    return Linear.linear(x, weight, bias).head();
  }

  public int inputs() {
    return (int) weight.getShape().get(1);
  }

  public int outputs() {
    return (int) weight.getShape().get(0);
  }
}
