package dev.lethe.inference.model;

import ai.djl.ndarray.NDArray;
import ai.djl.nn.norm.LayerNorm;
import dev.lethe.inference.torch.Weights;

/** Layer normalisation. */
public record Norm(NDArray scale, NDArray shift, float epsilon) {
  public static Norm of(Weights weights, float epsilon) {
    // BERT's first checkpoints have the second names.
    return new Norm(weights.get("weight", "gamma"), weights.get("bias", "beta"), epsilon);
  }

  public NDArray apply(NDArray x) {
    return LayerNorm.layerNorm(x, scale.getShape(), scale, shift, epsilon).head();
  }
}
