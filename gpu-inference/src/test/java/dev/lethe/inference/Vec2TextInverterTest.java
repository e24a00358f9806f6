package dev.lethe.inference;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.lethe.inference.hub.Progress;
import dev.lethe.inference.model.Vectors;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Random weights correct at random, so these test the loop and not the models' skill. */
class Vec2TextInverterTest {
  @TempDir Path dir;

  @Test
  void moreSteps_neverLoseTheBestTextAndFindBetterOnes() throws Exception {
    String models = TinyModels.vec2text(dir.resolve("vec2text")).toString();
    try (Embedder embedder =
            Embedder.loadBare(TinyModels.gtr(dir.resolve("gtr")).toString(), Progress.NONE);
        Inverter inverter = Vec2TextInverter.load(embedder, models, models, Progress.NONE)) {
      float[] vector = embedder.embed(List.of("kim owes money")).get(0);
      List<Inversion> results = new ArrayList<>();
      for (int steps : new int[] {0, 1, 3, 10}) {
        results.add(inverter.invert(vector, new Budget(steps, 3)));
      }
      Inversion last = results.get(3);
      assertThat(results).extracting(Inversion::cosine).isSorted();
      assertThat(last.cosine())
          .isGreaterThan(results.get(0).cosine())
          .isCloseTo(
              Vectors.cosine(vector, embedder.embed(List.of(last.text())).get(0)), within(1e-5));
      assertThat(inverter.invert(vector, new Budget(10, 3))).isEqualTo(last);

      Thread.currentThread().interrupt();
      assertThatThrownBy(() -> inverter.invert(vector, inverter.defaultBudget()))
          .isInstanceOf(InterruptedException.class);
    }
  }

  @Test
  void modelsTrainedForAnotherEmbedder_areRefused() throws Exception {
    String models = TinyModels.vec2text(dir.resolve("vec2text")).toString();
    try (Embedder embedder =
        Embedder.load(TinyModels.gtr(dir.resolve("gtr")).toString(), Progress.NONE)) {
      assertThatThrownBy(() -> Vec2TextInverter.load(embedder, models, models, Progress.NONE))
          .hasMessageEndingWith("it takes 16 dimensions, but gtr makes 8");
    }
  }
}
