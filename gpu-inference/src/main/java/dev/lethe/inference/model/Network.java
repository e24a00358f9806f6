package dev.lethe.inference.model;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.inference.hub.ModelFiles;
import dev.lethe.inference.torch.Precision;
import dev.lethe.inference.torch.Torch;
import dev.lethe.inference.torch.Weights;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** From tokens to one vector: an encoder, pooling, and the layers that follow. Thread-safe. */
public final class Network {
  // Enough for a core's matrix units, and small enough for its cache. A GPU wants far more.
  private static final int CPU_BATCH_TOKENS = 512;
  private static final int GPU_BATCH_TOKENS = 16_384;
  private static final int FRAME_TOKENS = 2;

  private final NDManager manager;
  private final Tokenizer tokenizer;
  private final Precision precision;
  private final Encoder encoder;
  private final List<UnaryOperator<NDArray>> head = new ArrayList<>();
  private boolean poolsFirstToken;
  private int dimensions;

  /**
   * Loads a network.
   *
   * @param modules the Sentence Transformers modules; with none, tokens are averaged
   */
  Network(
      ModelFiles files,
      List<JsonNode> modules,
      Tokenizer tokenizer,
      NDManager manager,
      Precision precision) {
    this.manager = manager;
    this.tokenizer = tokenizer;
    this.precision = precision;
    JsonNode config = files.json("config.json");
    Weights weights = Weights.open(files, manager, precision);
    encoder =
        config.path("model_type").asText().equals("t5")
            ? new T5Encoder(weights)
            : new BertEncoder(config, weights);
    dimensions = encoder.width();
    for (JsonNode module : modules) {
      ModelFiles own = files.under(module.path("path").asText());
      String type = module.path("type").asText();
      switch (type.substring(type.lastIndexOf('.') + 1)) {
        case "Transformer" -> {}
        case "Pooling" -> poolsFirstToken = poolsFirstToken(own);
        case "Dense" -> addDense(own);
        case "Normalize" -> head.add(x -> x.normalize(2, 1));
        default -> throw files.unusable("its module " + type + " is not supported");
      }
    }
  }

  private static boolean poolsFirstToken(ModelFiles pooling) {
    JsonNode config = pooling.json("config.json");
    String modes =
        config
            .propertyStream()
            .filter(
                mode -> mode.getKey().startsWith("pooling_mode_") && mode.getValue().asBoolean())
            .map(Map.Entry::getKey)
            .collect(Collectors.joining(" "));
    return switch (config.path("pooling_mode").asText(modes)) {
      case "pooling_mode_cls_token", "cls" -> true;
      case "pooling_mode_mean_tokens", "mean" -> false;
      default -> throw pooling.unusable("it pools by neither the mean nor the first token");
    };
  }

  private void addDense(ModelFiles files) {
    String activation = files.json("config.json").path("activation_function").asText();
    Dense dense = Dense.of(Weights.open(files, manager, Precision.FLOAT32).under("linear"));
    head.add(dense::apply);
    dimensions = dense.outputs();
    if (activation.endsWith(".Tanh")) {
      head.add(NDArray::tanh);
    } else if (!activation.endsWith(".Identity")) {
      throw files.unusable("its activation " + activation + " is not supported");
    }
  }

  public int dimensions() {
    return dimensions;
  }

  /** Returns [sequence, dimension] in float32, for one batch. */
  public NDArray forward(NDManager scratch, List<int[]> sequences, UnaryOperator<NDArray> tap) {
    Batch batch = Batch.of(scratch, sequences.stream().map(tokenizer::frame).toList());
    NDArray tokens = precision.widen(encoder.encode(batch, tap));
    NDArray shares = batch.mask().div(batch.mask().sum(new int[] {1}, true));
    NDArray x =
        poolsFirstToken ? tokens.get(":, 0") : shares.expandDims(1).matMul(tokens).squeeze(1);
    for (UnaryOperator<NDArray> layer : head) {
      x = layer.apply(x);
    }
    return x;
  }

  /**
   * Embeds any number of sequences, in batches of like length, on all cores.
   *
   * @param finish applied to each batch of vectors while it is on the device
   */
  public List<float[]> embed(List<int[]> sequences, UnaryOperator<NDArray> finish) {
    float[][] vectors = new float[sequences.size()][];
    batches(sequences).parallelStream()
        .forEach(
            batch -> {
              try (NDManager scratch = Torch.scratch(manager)) {
                List<int[]> rows = batch.stream().map(sequences::get).toList();
                List<float[]> done =
                    Torch.toRows(finish.apply(forward(scratch, rows, UnaryOperator.identity())));
                for (int row = 0; row < done.size(); row++) {
                  vectors[batch.get(row)] = done.get(row);
                }
              }
            });
    return List.of(vectors);
  }

  private List<List<Integer>> batches(List<int[]> sequences) {
    int[] sizes = sequences.stream().mapToInt(tokens -> tokens.length + FRAME_TOKENS).toArray();
    int limit = manager.getDevice().isGpu() ? GPU_BATCH_TOKENS : CPU_BATCH_TOKENS;
    double total = Arrays.stream(sizes).asLongStream().sum();
    // An even number of equal batches leaves no core waiting for the other.
    double share = Math.max(limit / 4.0, total / (2 * Math.ceil(total / (2 * limit))));
    List<Integer> longestFirst =
        IntStream.range(0, sizes.length)
            .boxed()
            .sorted(Comparator.comparingInt(i -> -sizes[i]))
            .toList();
    List<List<Integer>> batches = new ArrayList<>();
    int from = 0;
    int tokens = 0;
    for (int to = 1; to <= sizes.length; to++) {
      tokens += sizes[longestFirst.get(to - 1)];
      int padded = (to - from) * sizes[longestFirst.get(from)];
      if (tokens >= share || padded > 2 * tokens || to == sizes.length) {
        batches.add(longestFirst.subList(from, to));
        from = to;
        tokens = 0;
      }
    }
    return batches;
  }
}
