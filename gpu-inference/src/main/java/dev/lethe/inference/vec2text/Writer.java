package dev.lethe.inference.vec2text;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import dev.lethe.inference.hub.ModelFiles;
import dev.lethe.inference.model.T5Decoder;
import dev.lethe.inference.model.T5Encoder;
import dev.lethe.inference.torch.Torch;
import dev.lethe.inference.torch.Weights;
import java.util.List;
import java.util.function.UnaryOperator;

/** A T5 that writes text for input embeddings. */
record Writer(T5Encoder encoder, T5Decoder decoder, int maxTokens) {
  private static final int PUBLISHED_MAX_TOKENS = 32;

  static Writer of(ModelFiles files, Weights all) {
    Weights weights = all.under("encoder_decoder");
    T5Encoder encoder = new T5Encoder(weights);
    return new Writer(
        encoder,
        new T5Decoder(weights, encoder),
        files.json("config.json").path("max_seq_length").asInt(PUBLISHED_MAX_TOKENS));
  }

  /** Returns [1, tokens, width]. */
  NDArray lookUp(NDManager manager, int... tokens) {
    return Torch.rows(encoder.words(), manager.create(tokens)).expandDims(0);
  }

  List<int[]> write(NDArray inputs, int count) {
    NDArray mask = inputs.getManager().ones(inputs.getShape().slice(0, 2));
    return decoder.generate(
        encoder.encode(inputs, mask, UnaryOperator.identity()), count, maxTokens);
  }
}
