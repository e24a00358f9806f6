package dev.lethe.inference.model;

import ai.djl.ndarray.NDArray;
import ai.djl.nn.Activation;
import dev.lethe.inference.torch.Precision;
import dev.lethe.inference.torch.Weights;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One block of the original T5 (Raffel et al., arXiv:1910.10683). Each part normalises its input
 * and adds its output to it.
 *
 * @param cross the attention to the encoder, which only a decoder's blocks have
 */
record T5Block(Attending self, @Nullable Attending cross, RmsNorm norm, Dense up, Dense down) {
  /** Scales to a root mean square of one, in float32. */
  record RmsNorm(NDArray scale, Precision precision) {
    private static final float EPSILON = 1e-6f;

    static RmsNorm of(Weights weights, String name) {
      return new RmsNorm(weights.get(name + ".weight"), weights.precision());
    }

    NDArray apply(NDArray input) {
      NDArray x = precision.widen(input);
      return precision
          .narrow(x.div(x.square().mean(new int[] {2}, true).add(EPSILON).sqrt()))
          .mul(scale);
    }
  }

  record Attending(RmsNorm norm, Attention attention) {
    static Attending of(Weights weights, String name, int heads) {
      return new Attending(
          RmsNorm.of(weights, "layer_norm"),
          Attention.of(weights.under(name), List.of("q", "k", "v", "o"), heads));
    }
  }

  /** Loads the blocks of an encoder or a decoder. */
  static List<T5Block> all(Weights stack, int heads) {
    return stack.list("block").stream().map(block -> of(block.list("layer"), heads)).toList();
  }

  /** Loads the table that the encoder and the decoder share. A file keeps it under any one name. */
  static NDArray words(Weights weights) {
    return weights.get(
        "shared.weight",
        "encoder.embed_tokens.weight",
        "decoder.embed_tokens.weight",
        "lm_head.weight");
  }

  static RelativeBias distances(Weights stack, boolean bidirectional) {
    return RelativeBias.of(stack.under("block.0.layer.0.SelfAttention"), bidirectional);
  }

  private static T5Block of(List<Weights> parts, int heads) {
    Weights last = parts.get(parts.size() - 1);
    return new T5Block(
        Attending.of(parts.get(0), "SelfAttention", heads),
        parts.size() > 2 ? Attending.of(parts.get(1), "EncDecAttention", heads) : null,
        RmsNorm.of(last, "layer_norm"),
        Dense.of(last.under("DenseReluDense.wi")),
        Dense.of(last.under("DenseReluDense.wo")));
  }

  NDArray feedForward(NDArray x) {
    return x.add(down.apply(Activation.relu(up.apply(norm.apply(x)))));
  }
}
