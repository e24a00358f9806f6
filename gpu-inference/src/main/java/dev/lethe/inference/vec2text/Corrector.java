package dev.lethe.inference.vec2text;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDArrays;
import ai.djl.ndarray.NDList;
import ai.djl.ndarray.NDManager;
import dev.lethe.inference.hub.ModelFiles;
import dev.lethe.inference.model.Norm;
import dev.lethe.inference.model.T5Decoder;
import dev.lethe.inference.model.Vectors;
import dev.lethe.inference.torch.Precision;
import dev.lethe.inference.torch.Torch;
import dev.lethe.inference.torch.Weights;
import java.util.List;

/** Rewrites a hypothesis, given how its vector differs from the target. */
public final class Corrector {
  private static final float EPSILON = 1e-5f;

  private final NDManager manager;
  private final Writer writer;
  private final Expansion ofTarget;
  private final Expansion ofDifference;
  private final Expansion ofHypothesis;
  private final Norm norm;

  public Corrector(ModelFiles files, NDManager manager) {
    this.manager = manager;
    Weights weights = Weights.open(files, manager, Precision.FLOAT32);
    ofTarget = Expansion.of(weights.under("embedding_transform_1"));
    ofDifference = Expansion.of(weights.under("embedding_transform_2"));
    ofHypothesis = Expansion.of(weights.under("embedding_transform_3"));
    norm = Norm.of(weights.under("layernorm"), EPSILON);
    writer = Writer.of(files, weights);
  }

  public int dimensions() {
    return ofTarget.first().inputs();
  }

  /**
   * Returns so many corrections.
   *
   * @param tokens the hypothesis, with the token that ends it
   * @param vector its vector
   */
  public List<int[]> correct(float[] target, int[] tokens, float[] vector, int count) {
    try (NDManager scratch = Torch.scratch(manager)) {
      return writer.write(inputs(scratch, target, tokens, vector), count);
    }
  }

  NDArray inputs(NDManager scratch, float[] target, int[] tokens, float[] vector) {
    int width = writer.encoder().width();
    NDArray end = writer.lookUp(scratch, T5Decoder.END);
    NDList parts =
        new NDList(
            end, ofTarget.apply(scratch, target, width),
            end, ofHypothesis.apply(scratch, vector, width),
            end, ofDifference.apply(scratch, Vectors.plus(target, -1, vector), width),
            end, writer.lookUp(scratch, tokens));
    return norm.apply(NDArrays.concat(parts, 1));
  }
}
