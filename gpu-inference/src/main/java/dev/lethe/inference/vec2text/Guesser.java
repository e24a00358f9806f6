package dev.lethe.inference.vec2text;

import ai.djl.ndarray.NDManager;
import dev.lethe.inference.hub.ModelFiles;
import dev.lethe.inference.torch.Precision;
import dev.lethe.inference.torch.Torch;
import dev.lethe.inference.torch.Weights;
import java.util.List;

/** Writes first guesses from a vector alone. The paper calls it the base model. */
public final class Guesser {
  private final NDManager manager;
  private final Writer writer;
  private final Expansion expansion;

  public Guesser(ModelFiles files, NDManager manager) {
    this.manager = manager;
    Weights weights = Weights.open(files, manager, Precision.FLOAT32);
    expansion = Expansion.of(weights.under("embedding_transform"));
    writer = Writer.of(files, weights);
  }

  public int dimensions() {
    return expansion.first().inputs();
  }

  public List<int[]> guess(float[] target, int count) {
    try (NDManager scratch = Torch.scratch(manager)) {
      return writer.write(expansion.apply(scratch, target, writer.encoder().width()), count);
    }
  }
}
