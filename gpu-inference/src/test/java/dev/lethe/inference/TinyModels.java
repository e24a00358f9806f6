package dev.lethe.inference;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Writes models with seeded random weights, small enough to make for each test. */
public final class TinyModels {
  public static final int BERT_WIDTH = 96;
  public static final int T5_WIDTH = 16;
  public static final int EXPANDED_TOKENS = 2;

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final List<String> WORDS =
      List.of(
          "the is to and has likes lives in allergic peanuts cats tea oslo lima ana bo kim lee owes money"
              .split(" "));

  private final Random random = new Random(7);
  private final ObjectNode header = JSON.createObjectNode();
  private final ByteArrayOutputStream data = new ByteArrayOutputStream();

  private TinyModels() {}

  /** A BERT with a WordPiece vocabulary of a few words. */
  public static Path bert(Path folder) throws IOException {
    List<String> pieces =
        new ArrayList<>(List.of("[UNK]", "[CLS]", "[SEP]", ".", "-", "##s", "##ova"));
    pieces.addAll(WORDS);
    ObjectNode vocabulary = JSON.createObjectNode();
    pieces.forEach(piece -> vocabulary.put(piece, vocabulary.size()));
    TinyModels model = new TinyModels();
    model.tensor("embeddings.word_embeddings.weight", 0, 1, pieces.size(), BERT_WIDTH);
    model.tensor("embeddings.position_embeddings.weight", 0, 0.5, 80, BERT_WIDTH);
    model.norm("embeddings.LayerNorm", BERT_WIDTH);
    for (String dense :
        List.of(
            "attention.self.query",
            "attention.self.key",
            "attention.self.value",
            "attention.output.dense",
            "intermediate.dense",
            "output.dense")) {
      model.dense("encoder.layer.0." + dense, BERT_WIDTH, BERT_WIDTH);
    }
    model.norm("encoder.layer.0.attention.output.LayerNorm", BERT_WIDTH);
    model.norm("encoder.layer.0.output.LayerNorm", BERT_WIDTH);
    model.save(
        folder, "{'model_type':'bert','num_attention_heads':4,'max_position_embeddings':80}");
    return json(
        folder,
        "tokenizer.json",
        """
        {'added_tokens':[%s],'normalizer':{'type':'Lowercase'},'pre_tokenizer':{'type':'BertPreTokenizer'},
         'post_processor':{'type':'BertProcessing','cls':['[CLS]',1],'sep':['[SEP]',2]},
         'decoder':{'type':'WordPiece','prefix':'##','cleanup':true},
         'model':{'type':'WordPiece','unk_token':'[UNK]','continuing_subword_prefix':'##','max_input_chars_per_word':100,'vocab':%s}}
        """
            .formatted(special(pieces), vocabulary));
  }

  /** A T5 encoder in GTR's layout: mean pooling, a dense layer of half its width, normalisation. */
  public static Path gtr(Path folder) throws IOException {
    TinyModels model = new TinyModels();
    model.t5("", List.of("encoder"));
    model.save(folder, "{'model_type':'t5'}");
    TinyModels dense = new TinyModels();
    dense.tensor("linear.weight", 0, 1, T5_WIDTH / 2, T5_WIDTH);
    dense.save(
        folder.resolve("2_Dense"), "{'activation_function':'torch.nn.modules.linear.Identity'}");
    json(
        folder.resolve("1_Pooling"),
        "config.json",
        "{'pooling_mode_mean_tokens':true,'pooling_mode_cls_token':false}");
    json(
        folder,
        "modules.json",
        """
        [{'path':'','type':'sentence_transformers.models.Transformer'},
         {'path':'1_Pooling','type':'sentence_transformers.models.Pooling'},
         {'path':'2_Dense','type':'sentence_transformers.models.Dense'},
         {'path':'3_Normalize','type':'sentence_transformers.models.Normalize'}]
        """);
    List<String> pieces =
        Stream.concat(Stream.of("<pad>", "</s>", "<unk>"), WORDS.stream().map(word -> "▁" + word))
            .toList();
    return json(
        folder,
        "tokenizer.json",
        """
        {'added_tokens':[%s],'pre_tokenizer':{'type':'Metaspace','replacement':'▁'},
         'decoder':{'type':'Metaspace','replacement':'▁'},
         'post_processor':{'type':'TemplateProcessing','pair':[{'Sequence':{'id':'A','type_id':0}},{'Sequence':{'id':'B','type_id':0}}],
           'single':[{'Sequence':{'id':'A','type_id':0}},{'SpecialToken':{'id':'</s>','type_id':0}}],
           'special_tokens':{'</s>':{'id':'</s>','ids':[1],'tokens':['</s>']}}},
         'model':{'type':'Unigram','unk_id':2,'vocab':%s}}
        """
            .formatted(
                special(pieces), pieces.stream().map(piece -> "['" + piece + "',-1.0]").toList()));
  }

  /** A model that serves as both of Vec2Text's. */
  public static Path vec2text(Path folder) throws IOException {
    TinyModels model = new TinyModels();
    model.t5("encoder_decoder.", List.of("encoder", "decoder"));
    for (String suffix : List.of("", "_1", "_2", "_3")) {
      model.dense("embedding_transform" + suffix + ".0", T5_WIDTH, T5_WIDTH);
      model.dense("embedding_transform" + suffix + ".3", EXPANDED_TOKENS * T5_WIDTH, T5_WIDTH);
    }
    model.norm("layernorm", T5_WIDTH);
    return model.save(folder, "{'max_seq_length':3}");
  }

  /** Returns the bytes of a safetensors file. */
  public static byte[] safetensors(String header, byte[] data) {
    byte[] json = header.replace('\'', '"').getBytes(UTF_8);
    return ByteBuffer.allocate(Long.BYTES + json.length + data.length)
        .order(ByteOrder.LITTLE_ENDIAN)
        .putLong(json.length)
        .put(json)
        .put(data)
        .array();
  }

  /** Writes JSON that was given with single quotes, and returns the folder. */
  public static Path json(Path folder, String file, String json) throws IOException {
    Files.writeString(Files.createDirectories(folder).resolve(file), json.replace('\'', '"'));
    return folder;
  }

  private static String special(List<String> pieces) {
    return IntStream.range(0, 3)
        .mapToObj(
            id ->
                "{'id':%d,'content':'%s','special':true,'single_word':false,'lstrip':false,'rstrip':false,'normalized':false}"
                    .formatted(id, pieces.get(id)))
        .collect(Collectors.joining(","));
  }

  private void t5(String prefix, List<String> stacks) {
    tensor(prefix + "shared.weight", 0, 1, WORDS.size() + 3, T5_WIDTH);
    for (String stack : stacks) {
      List<String> parts =
          new ArrayList<>(List.of("SelfAttention q k v o", "DenseReluDense wi wo"));
      if (stack.equals("decoder")) {
        parts.add(1, "EncDecAttention q k v o");
      }
      for (int i = 0; i < parts.size(); i++) {
        String layer = prefix + stack + ".block.0.layer." + i + ".";
        String[] names = parts.get(i).split(" ", -1);
        tensor(layer + "layer_norm.weight", 1, 0, T5_WIDTH);
        Stream.of(names)
            .skip(1)
            .forEach(
                name ->
                    tensor(layer + names[0] + "." + name + ".weight", 0, 0.5, T5_WIDTH, T5_WIDTH));
      }
      tensor(
          prefix + stack + ".block.0.layer.0.SelfAttention.relative_attention_bias.weight",
          0,
          1,
          32,
          2);
      tensor(prefix + stack + ".final_layer_norm.weight", 1, 0, T5_WIDTH);
    }
  }

  private void dense(String name, int outputs, int inputs) {
    tensor(name + ".weight", 0, 1 / Math.sqrt(inputs), outputs, inputs);
    tensor(name + ".bias", 0, 0.1, outputs);
  }

  private void norm(String name, int width) {
    tensor(name + ".weight", 1, 0, width);
    tensor(name + ".bias", 0, 0, width);
  }

  private void tensor(String name, double mean, double deviation, int... shape) {
    ByteBuffer values =
        ByteBuffer.allocate(Arrays.stream(shape).reduce(Float.BYTES, (a, b) -> a * b))
            .order(ByteOrder.LITTLE_ENDIAN);
    while (values.hasRemaining()) {
      values.putFloat((float) random.nextGaussian(mean, deviation));
    }
    header
        .putObject(name)
        .put("dtype", "F32")
        .putPOJO("shape", shape)
        .putPOJO("data_offsets", new int[] {data.size(), data.size() + values.capacity()});
    data.writeBytes(values.array());
  }

  private Path save(Path folder, String config) throws IOException {
    Files.write(
        json(folder, "config.json", config).resolve("model.safetensors"),
        safetensors(header.toString(), data.toByteArray()));
    return folder;
  }
}
