package dev.lethe.inference.model;

import ai.djl.ndarray.NDArray;
import dev.lethe.inference.torch.Precision;
import dev.lethe.inference.torch.Torch;
import dev.lethe.inference.torch.Weights;
import java.util.List;
import java.util.function.UnaryOperator;

/** T5's encoder, which is also GTR and Sentence-T5. Its sizes come from its weights. */
public final class T5Encoder implements Encoder {
  private final NDArray words;
  private final RelativeBias distances;
  private final List<T5Block> blocks;
  private final T5Block.RmsNorm norm;
  private final Precision precision;

  public T5Encoder(Weights weights) {
    Weights stack = weights.under("encoder");
    precision = weights.precision();
    words = T5Block.words(weights);
    distances = T5Block.distances(stack, true);
    blocks = T5Block.all(stack, distances.heads());
    norm = T5Block.RmsNorm.of(stack, "final_layer_norm");
  }

  /** Returns the table of input embeddings. */
  public NDArray words() {
    return words;
  }

  @Override
  public NDArray encode(Batch batch, UnaryOperator<NDArray> tap) {
    return encode(Torch.rows(words, batch.ids()), batch.mask(), tap);
  }

  /** Encodes input embeddings, [batch, length, width], and frees them. */
  public NDArray encode(NDArray inputs, NDArray mask, UnaryOperator<NDArray> tap) {
    int length = (int) inputs.getShape().get(1);
    NDArray bias =
        precision
            .narrow(Batch.hiding(mask))
            .add(distances.between(inputs.getManager(), length, length));
    NDArray state = inputs;
    for (T5Block block : blocks) {
      Attention attention = block.self().attention();
      state =
          Torch.consume(
              state,
              x -> {
                NDArray normal = block.self().norm().apply(x);
                return block.feedForward(
                    x.add(attention.apply(normal, attention.remember(normal), bias, tap)));
              });
    }
    return norm.apply(state);
  }

  @Override
  public int width() {
    return (int) words.getShape().get(1);
  }
}
