package dev.lethe.inference;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.core.command.Rejection;
import dev.lethe.inference.hub.Progress;
import dev.lethe.inference.model.Vectors;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** On a model of random weights, which nobody has trained anything for. */
class SearchInverterTest {
  private static final String TEXT = "ana kim-leeova likes cats.";

  @TempDir static Path dir;
  private static Embedder embedder;
  private static Inverter inverter;
  private static float[] vector;

  @BeforeAll
  static void load() throws Exception {
    embedder = Embedder.load(TinyModels.bert(dir.resolve("model")).toString(), Progress.NONE);
    inverter = new SearchInverter(embedder, dir.resolve("cache"), Progress.NONE);
    vector = embedder.embed(List.of(TEXT)).get(0);
  }

  @AfterAll
  static void close() {
    inverter.close();
    embedder.close();
  }

  @Test
  void aVectorOfAnyLength_givesItsTextBack() throws Exception {
    float[] longer = Vectors.plus(vector, 1e6, vector);
    assertThat(inverter.invert(List.of(vector, longer), inverter.defaultBudget()))
        .allSatisfy(
            inversion -> {
              assertThat(inversion.text()).isEqualTo(TEXT);
              assertThat(inversion.cosine()).isGreaterThan(Vectors.SAME_TEXT);
              assertThat(inversion.toString()).doesNotContain("ana");
            });
  }

  @Test
  void aShortBudget_givesTheSameResultFromTheCacheAndFromADamagedOne() throws Exception {
    Budget budget = new Budget(2, 2);
    Inversion first = inverter.invert(vector, budget);
    assertThat(first.cosine())
        .isLessThan(Vectors.SAME_TEXT)
        .isEqualTo(Vectors.cosine(vector, embedder.embed(List.of(first.text())).get(0)));
    for (boolean damaged : List.of(false, true)) {
      if (damaged) {
        try (Stream<Path> surveys = Files.list(dir.resolve("cache"))) {
          Files.writeString(
              surveys.findFirst().orElseThrow().resolve("model.safetensors"), "damaged");
        }
      }
      List<String> work = new ArrayList<>();
      try (Inverter again =
          new SearchInverter(
              embedder, dir.resolve("cache"), (unit, done, total) -> work.add(unit))) {
        assertThat(again.invert(vector, budget)).isEqualTo(first);
      }
      assertThat(work.isEmpty()).isEqualTo(!damaged);
    }
  }

  @Test
  void aT5WithAUnigramTokenizer_isInvertedToo() throws Exception {
    try (Embedder t5 =
            Embedder.loadBare(TinyModels.gtr(dir.resolve("gtr")).toString(), Progress.NONE);
        Inverter search = new SearchInverter(t5, dir.resolve("t5-cache"), Progress.NONE)) {
      assertThat(
              search.invert(t5.embed(List.of("bo owes money")).get(0), new Budget(100, 2)).text())
          .isEqualTo("bo owes money");
    }
  }

  @Test
  void anInterrupt_endsTheSearch() {
    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> inverter.invert(vector, new Budget(Budget.MAX_STEPS, 1)))
        .isInstanceOf(InterruptedException.class);
  }

  @Test
  void aVectorOfAnotherSize_isRefused() {
    assertThatThrownBy(
            () -> inverter.invert(List.of(vector, new float[] {1}), inverter.defaultBudget()))
        .isInstanceOf(Rejection.class);
  }
}
