package dev.lethe.inference.model;

import ai.djl.ndarray.NDManager;
import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.inference.hub.ModelFiles;
import dev.lethe.inference.torch.Precision;
import dev.lethe.inference.torch.Torch;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;

/** A Sentence Transformers model, or a bare encoder, with the device memory that it holds. */
public final class SentenceModel implements AutoCloseable {
  private static final int T5_MAX_TOKENS = 512;

  private final ModelFiles files;
  private final List<JsonNode> modules;
  private final boolean lowerCases;
  private final NDManager manager;
  private final Tokenizer tokenizer;
  private final Network exact;

  /**
   * Loads a model.
   *
   * @param bare whether to leave out all that follows the encoder, and average its tokens
   */
  public SentenceModel(ModelFiles files, boolean bare) {
    this.files = files;
    JsonNode config = supportedConfig(files);
    JsonNode settings = files.optionalJson("sentence_bert_config.json");
    int positions =
        config.path("max_position_embeddings").asInt(T5_MAX_TOKENS)
            - BertEncoder.firstPosition(config);
    modules = bare ? List.of() : files.optionalJson("modules.json").valueStream().toList();
    lowerCases = settings.path("do_lower_case").asBoolean();
    manager = Torch.newManager();
    try {
      tokenizer =
          new Tokenizer(
              files, Math.min(positions, settings.path("max_seq_length").asInt(positions)));
      exact = new Network(files, modules, tokenizer, manager, Precision.FLOAT32);
    } catch (RuntimeException e) {
      manager.close();
      throw e;
    }
  }

  private static JsonNode supportedConfig(ModelFiles files) {
    JsonNode config = files.json("config.json");
    String type = config.path("model_type").asText();
    if (!type.equals("t5") && !BertEncoder.TYPES.contains(type)) {
      throw files.unusable(
          "its type is '" + type + "', not BERT, DistilBERT, MPNet, RoBERTa, XLM-RoBERTa or T5");
    }
    Map<String, String> required =
        Map.of(
            "hidden_act",
            "gelu",
            "activation",
            "gelu",
            "position_embedding_type",
            "absolute",
            "feed_forward_proj",
            "relu");
    required.forEach(
        (setting, value) -> {
          if (!config.path(setting).asText(value).equals(value)) {
            throw files.unusable("its " + setting + " is not '" + value + "'");
          }
        });
    return config;
  }

  public ModelFiles files() {
    return files;
  }

  public Tokenizer tokenizer() {
    return tokenizer;
  }

  public NDManager manager() {
    return manager;
  }

  public int dimensions() {
    return exact.dimensions();
  }

  /** Returns the network in a number format. A copy that it has to load belongs to the owner. */
  public Network network(Precision precision, NDManager owner) {
    return precision == Precision.FLOAT32
        ? exact
        : new Network(files, modules, tokenizer, owner, precision);
  }

  public List<float[]> embed(List<String> texts) {
    List<int[]> sequences =
        texts.stream()
            .map(text -> lowerCases ? text.toLowerCase(Locale.ROOT) : text)
            .map(String::strip)
            .map(tokenizer::encode)
            .toList();
    return exact.embed(sequences, UnaryOperator.identity());
  }

  @Override
  public void close() {
    tokenizer.close();
    manager.close();
  }
}
