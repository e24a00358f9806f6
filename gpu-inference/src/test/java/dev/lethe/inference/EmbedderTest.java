package dev.lethe.inference;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.lethe.core.LetheException;
import dev.lethe.inference.hub.Progress;
import dev.lethe.inference.model.Vectors;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EmbedderTest {
  @TempDir Path dir;

  @Test
  void aText_getsTheSameVectorAloneAndPaddedAmongOthers() throws IOException {
    for (Path folder :
        List.of(TinyModels.bert(dir.resolve("bert")), TinyModels.gtr(dir.resolve("gtr")))) {
      try (Embedder embedder = Embedder.load(folder.toString(), Progress.NONE)) {
        List<float[]> vectors =
            embedder.embed(
                List.of("ana likes tea", "cats ".repeat(5000), "", "tea likes ana", "\ud800"));
        assertThat(vectors.get(0))
            .hasSize(embedder.dimensions())
            .containsExactly(embedder.embed(List.of("ana likes tea")).get(0), within(1e-4f));
        assertThat(Vectors.cosine(vectors.get(0), vectors.get(3))).isLessThan(Vectors.SAME_TEXT);
        assertThat(embedder.embed(List.of())).isEmpty();
      }
    }
  }

  @Test
  void gtrsLayout_isProjectedAndNormalisedUnlessLoadedBare() throws IOException {
    String folder = TinyModels.gtr(dir.resolve("gtr")).toString();
    try (Embedder whole = Embedder.load(folder, Progress.NONE);
        Embedder bare = Embedder.loadBare(folder, Progress.NONE)) {
      float[] vector = whole.embed(List.of("bo owes money")).get(0);
      assertThat(vector).hasSize(TinyModels.T5_WIDTH / 2);
      assertThat(Vectors.dot(vector, vector)).isCloseTo(1, within(1e-5));
      assertThat(bare.embed(List.of("bo owes money")).get(0)).hasSize(TinyModels.T5_WIDTH);
      assertThat(List.of(whole.name(), bare.name())).containsExactly("gtr", "gtr+bare");
    }
  }

  @Test
  void aVectorOfAnotherSizeOrModel_isRefusedWithTheCause() throws IOException {
    try (Embedder embedder =
        Embedder.load(TinyModels.bert(dir.resolve("tiny")).toString(), Progress.NONE)) {
      float[] vector = embedder.embed(List.of("kim")).get(0);
      embedder.check(vector, "someone/Tiny");
      assertThatThrownBy(() -> embedder.check(vector, "other"))
          .hasMessage("'model' says that the vector is not from tiny");
      assertThatThrownBy(() -> embedder.check(new float[] {1, 2}, null))
          .hasMessage("'embedding' has 2 dimensions, but tiny makes 96");
      assertThatThrownBy(() -> embedder.check(new float[vector.length], null))
          .hasMessageContaining("all zeros");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      config.json | {'model_type':'gpt2'} | its type is 'gpt2'
      config.json | {'model_type':'bert','hidden_act':'relu'} | its hidden_act is not
      config.json | {'model_type':'distilbert'} | its weights lack transformer.layer.0
      config.json | {'model_type | config.json cannot be read as JSON
      tokenizer.json | {} | tokenizer.json cannot be read
      model.safetensors | <html>not found</html> | not a safetensors file
      modules.json | [{'path':'x','type':'a.LSTM'}] | module a.LSTM is not supported
      modules.json | [{'path':'../x','type':'a.Pooling'}] | outside its folder
      """)
  void aModelThatWouldGiveWrongVectors_isRefusedWithTheCause(
      String file, String content, String cause) throws IOException {
    Path folder = TinyModels.json(TinyModels.bert(dir), file, content);
    assertThatThrownBy(() -> Embedder.load(folder.toString(), Progress.NONE))
        .isInstanceOf(LetheException.class)
        .hasMessageContaining(cause);
  }
}
