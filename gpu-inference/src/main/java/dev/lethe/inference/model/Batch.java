package dev.lethe.inference.model;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.Shape;
import java.util.Arrays;
import java.util.List;

/**
 * Token sequences, padded to one length.
 *
 * @param ids [batch, length]
 * @param mask [batch, length]: 1 for a token, 0 for padding
 */
public record Batch(NDArray ids, NDArray mask) {
  static final float HIDDEN = -1e9f;

  public static Batch of(NDManager manager, List<int[]> sequences) {
    int length = sequences.stream().mapToInt(sequence -> sequence.length).max().orElseThrow();
    int[] ids = new int[sequences.size() * length];
    float[] mask = new float[ids.length];
    for (int row = 0; row < sequences.size(); row++) {
      int[] sequence = sequences.get(row);
      System.arraycopy(sequence, 0, ids, row * length, sequence.length);
      Arrays.fill(mask, row * length, row * length + sequence.length, 1);
    }
    Shape shape = new Shape(sequences.size(), length);
    return new Batch(manager.create(ids, shape), manager.create(mask, shape));
  }

  int length() {
    return (int) ids.getShape().get(1);
  }

  /** Returns what to add to attention scores so that padding gets none. */
  static NDArray hiding(NDArray mask) {
    return mask.sub(1).muli(-HIDDEN).expandDims(1).expandDims(1);
  }
}
