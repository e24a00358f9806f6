package dev.lethe.inference.model;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.Shape;
import dev.lethe.inference.torch.Torch;
import dev.lethe.inference.torch.Weights;
import java.util.Arrays;

/**
 * What T5 and MPNet add to attention scores for the distance between two tokens. Near distances
 * have a bucket each; far ones share buckets that grow logarithmically.
 *
 * @param table [bucket, head]
 */
record RelativeBias(NDArray table, boolean bidirectional) {
  private static final double MAX_DISTANCE = 128;

  static RelativeBias of(Weights weights, boolean bidirectional) {
    return new RelativeBias(weights.get("relative_attention_bias.weight"), bidirectional);
  }

  int heads() {
    return (int) table.getShape().get(1);
  }

  /** Returns [head, query, key] for the last {@code queries} of {@code keys} tokens. */
  NDArray between(NDManager manager, int queries, int keys) {
    int[] buckets = new int[queries * keys];
    Arrays.setAll(buckets, at -> bucket(at % keys - (keys - queries + at / keys)));
    return Torch.rows(table, manager.create(buckets, new Shape(queries, keys))).transpose(2, 0, 1);
  }

  private int bucket(int ahead) {
    int buckets = (int) table.getShape().get(0) / (bidirectional ? 2 : 1);
    int exact = buckets / 2;
    int distance = Math.abs(ahead);
    // The nudge keeps a distance on a bucket's edge from rounding down.
    double far = Math.log((double) distance / exact) / Math.log(MAX_DISTANCE / exact) + 1e-9;
    int bucket =
        distance < exact
            ? distance
            : Math.min(buckets - 1, exact + (int) (far * (buckets - exact)));
    return bidirectional && ahead > 0 ? buckets + bucket : bucket;
  }
}
