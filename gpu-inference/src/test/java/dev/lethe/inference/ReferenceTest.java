package dev.lethe.inference;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lethe.core.command.Embeddings;
import dev.lethe.inference.hub.Progress;
import dev.lethe.inference.model.Batch;
import dev.lethe.inference.model.T5Decoder;
import dev.lethe.inference.model.T5Encoder;
import dev.lethe.inference.model.Tokenizer;
import dev.lethe.inference.model.Vectors;
import dev.lethe.inference.torch.Precision;
import dev.lethe.inference.torch.Torch;
import dev.lethe.inference.torch.Weights;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Published models, fetched by name, against what src/test/python/references.py recorded. */
@Tag("outside")
class ReferenceTest {
  private static JsonNode references;

  @BeforeAll
  static void read() throws IOException {
    references =
        new ObjectMapper()
            .readTree(ReferenceTest.class.getResource("/references.json").openStream());
  }

  static Stream<String> models() {
    return references.get("embeddings").propertyStream().map(Map.Entry::getKey);
  }

  @ParameterizedTest
  @MethodSource("models")
  void anEncoder_matchesSentenceTransformers(String model) {
    try (Embedder embedder = Embedder.load(model, Progress.NONE)) {
      List<float[]> vectors = embedder.embed(strings(references.get("texts")));
      List<String> expected = strings(references.get("embeddings").get(model));
      assertThat(vectors).hasSameSizeAs(expected);
      for (int i = 0; i < vectors.size(); i++) {
        float[] reference = Embeddings.toFloats(Base64.getDecoder().decode(expected.get(i)));
        assertThat(Vectors.cosine(vectors.get(i), reference))
            .as("text %d", i)
            .isGreaterThan(0.999999);
        assertThat(vectors.get(i)).as("text %d", i).containsExactly(reference, within(1e-3f));
      }
    }
  }

  @Test
  void t5sDecoder_writesWhatTransformersDoesWithAndWithoutABeam() {
    try (Embedder t5 = Embedder.load("google-t5/t5-small", Progress.NONE);
        NDManager manager = Torch.newManager()) {
      Tokenizer tokenizer = t5.model().tokenizer();
      Weights weights = Weights.open(t5.model().files(), manager, Precision.FLOAT32);
      T5Encoder encoder = new T5Encoder(weights);
      T5Decoder decoder = new T5Decoder(weights, encoder);
      assertThat(references.get("generations"))
          .isNotEmpty()
          .allSatisfy(
              generation -> {
                List<String> expected = strings(generation.get("texts"));
                int[] prompt = tokenizer.frame(tokenizer.encode(generation.get("prompt").asText()));
                NDArray encoded =
                    encoder.encode(Batch.of(manager, List.of(prompt)), UnaryOperator.identity());
                assertThat(
                        decoder.generate(
                            encoded, expected.size(), generation.get("maxTokens").asInt()))
                    .map(tokenizer::decode)
                    .isEqualTo(expected);
              });
    }
  }

  private static List<String> strings(JsonNode array) {
    return array.valueStream().map(JsonNode::asText).toList();
  }
}
