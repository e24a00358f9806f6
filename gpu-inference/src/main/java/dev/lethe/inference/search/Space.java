package dev.lethe.inference.search;

import ai.djl.ndarray.NDArray;
import dev.lethe.inference.model.Vectors;
import dev.lethe.inference.torch.Torch;
import java.util.List;

/**
 * The coordinates that the search works in. They are whitened by the changes that reordering a text
 * causes, so that a few loud directions do not drown the rest.
 *
 * @param mean the mean vector of random texts
 * @param whitening [dimension, dimension]
 */
record Space(NDArray mean, NDArray whitening) {
  private static final float RIDGE = 0.05f;

  /** Fits it to the unit vectors of random texts, and of the same texts shuffled. */
  static Space fit(NDArray texts, NDArray shuffled) {
    NDArray covariance = ridged(texts.sub(shuffled), RIDGE);
    NDArray lower = texts.getManager().create(cholesky(Torch.toRows(covariance)));
    return new Space(texts.mean(new int[] {0}), lower.inverse().transpose());
  }

  /**
   * Returns the rows' second moments, scaled to a mean variance of one, plus a multiple of the
   * identity.
   */
  static NDArray ridged(NDArray rows, float ridge) {
    int dimensions = (int) rows.getShape().get(1);
    NDArray moments =
        rows.transpose().matMul(rows).div(rows.square().sum().div(dimensions).add(1e-20f));
    return moments.add(rows.getManager().eye(dimensions).mul(ridge));
  }

  /** Maps the model's vectors to unit vectors in this space. */
  NDArray project(NDArray vectors) {
    return vectors.normalize(2, 1).sub(mean).matMul(whitening).normalize(2, 1);
  }

  /** DJL has no factorisation of its own. */
  private static float[][] cholesky(List<float[]> matrix) {
    float[][] lower = new float[matrix.size()][matrix.size()];
    for (int row = 0; row < lower.length; row++) {
      for (int column = 0; column <= row; column++) {
        double rest = matrix.get(row)[column] - Vectors.dot(lower[row], lower[column]);
        lower[row][column] =
            (float) (row == column ? Math.sqrt(rest) : rest / lower[column][column]);
      }
    }
    return lower;
  }
}
