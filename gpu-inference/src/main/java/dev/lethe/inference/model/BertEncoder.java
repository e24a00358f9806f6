package dev.lethe.inference.model;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.nn.Activation;
import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.inference.torch.Precision;
import dev.lethe.inference.torch.Torch;
import dev.lethe.inference.torch.Weights;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** BERT and its relatives, which differ in their tensors' names and in how they count positions. */
final class BertEncoder implements Encoder {
  static final Set<String> TYPES = Set.of("bert", "distilbert", "mpnet", "roberta", "xlm-roberta");

  /** What a family calls a layer's parts. */
  private record Names(
      String layers,
      List<String> attention,
      String firstNorm,
      String up,
      String down,
      String secondNorm) {}

  private static final Names BERT =
      new Names(
          "encoder.layer",
          List.of(
              "attention.self.query",
              "attention.self.key",
              "attention.self.value",
              "attention.output.dense"),
          "attention.output.LayerNorm",
          "intermediate.dense",
          "output.dense",
          "output.LayerNorm");
  private static final Names MPNET =
      new Names(
          "encoder.layer",
          List.of("attention.attn.q", "attention.attn.k", "attention.attn.v", "attention.attn.o"),
          "attention.LayerNorm",
          "intermediate.dense",
          "output.dense",
          "output.LayerNorm");
  private static final Names DISTILBERT =
      new Names(
          "transformer.layer",
          List.of("attention.q_lin", "attention.k_lin", "attention.v_lin", "attention.out_lin"),
          "sa_layer_norm",
          "ffn.lin1",
          "ffn.lin2",
          "output_layer_norm");

  private record Layer(Attention attention, Norm firstNorm, Dense up, Dense down, Norm secondNorm) {
    static Layer of(Weights weights, Names names, int heads, float epsilon) {
      return new Layer(
          Attention.of(weights, names.attention(), heads).scaled(),
          Norm.of(weights.under(names.firstNorm()), epsilon),
          Dense.of(weights.under(names.up())),
          Dense.of(weights.under(names.down())),
          Norm.of(weights.under(names.secondNorm()), epsilon));
    }

    NDArray apply(NDArray input, NDArray bias, UnaryOperator<NDArray> tap) {
      NDArray attended =
          Torch.consume(
              input,
              x -> firstNorm.apply(attention.apply(x, attention.remember(x), bias, tap).addi(x)));
      return Torch.consume(
          attended, x -> secondNorm.apply(down.apply(Activation.gelu(up.apply(x))).addi(x)));
    }
  }

  private final NDArray words;
  private final NDArray positions;
  private final int firstPosition;
  private final Norm norm;
  private final @Nullable RelativeBias distances;
  private final List<Layer> layers;
  private final Precision precision;

  BertEncoder(JsonNode config, Weights all) {
    String type = config.path("model_type").asText();
    // A checkpoint with a task's head keeps the encoder under the family's name.
    String family = type.replace("xlm-", "");
    Weights weights = all.hasUnder(family) ? all.under(family) : all;
    Weights embeddings = weights.under("embeddings");
    float epsilon = (float) config.path("layer_norm_eps").asDouble(1e-12);
    int heads = config.path("num_attention_heads").asInt(config.path("n_heads").asInt());
    Names names = type.equals("mpnet") ? MPNET : type.equals("distilbert") ? DISTILBERT : BERT;

    precision = weights.precision();
    words = embeddings.get("word_embeddings.weight");
    positions = embeddings.get("position_embeddings.weight");
    if (embeddings.has("token_type_embeddings.weight")) {
      positions.addi(embeddings.get("token_type_embeddings.weight").get(0));
    }
    firstPosition = firstPosition(config);
    norm = Norm.of(embeddings.under("LayerNorm"), epsilon);
    distances = type.equals("mpnet") ? RelativeBias.of(weights.under("encoder"), true) : null;
    layers =
        weights.list(names.layers()).stream()
            .map(layer -> Layer.of(layer, names, heads, epsilon))
            .toList();
  }

  /** RoBERTa and MPNet count from after the padding token's id. */
  static int firstPosition(JsonNode config) {
    return config.path("model_type").asText().matches("mpnet|.*roberta")
        ? config.path("pad_token_id").asInt(1) + 1
        : 0;
  }

  @Override
  public NDArray encode(Batch batch, UnaryOperator<NDArray> tap) {
    NDManager manager = batch.ids().getManager();
    int length = batch.length();
    NDArray bias = precision.narrow(Batch.hiding(batch.mask()));
    if (distances != null) {
      bias = bias.add(distances.between(manager, length, length));
    }
    NDArray places = Torch.rows(positions, manager.arange(firstPosition, firstPosition + length));
    NDArray x = norm.apply(Torch.rows(words, batch.ids()).addi(places));
    for (Layer layer : layers) {
      x = layer.apply(x, bias, tap);
    }
    return x;
  }

  @Override
  public int width() {
    return (int) words.getShape().get(1);
  }
}
