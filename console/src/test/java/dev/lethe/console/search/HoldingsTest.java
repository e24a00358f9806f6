package dev.lethe.console.search;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.lethe.console.request.Body;
import dev.lethe.core.command.Limits;
import dev.lethe.core.command.Memory;
import dev.lethe.store.subject.Memories;
import dev.lethe.store.subject.Memories.Version;
import java.io.IOException;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;

class HoldingsTest {
  /** Each is hard on the sketches in its own way. */
  enum Shape {
    GAUSSIAN,
    NEARLY_THE_SAME,
    ONE_HUGE_DIMENSION,
    ANY_MAGNITUDE,
    FEW_VALUES;

    float[] draw(Random random, int dimensions) {
      double scale = this == ANY_MAGNITUDE ? Math.pow(10, random.nextInt(80) - 43) : 1;
      float[] vector = new float[dimensions];
      for (int i = 0; i < dimensions; i++) {
        vector[i] =
            (float)
                switch (this) {
                  case NEARLY_THE_SAME -> 1 + random.nextGaussian() * 1e-4;
                  case ONE_HUGE_DIMENSION -> random.nextGaussian() + (i == 0 ? 500 : 0);
                  case FEW_VALUES -> random.nextInt(3) - 1;
                  default -> random.nextGaussian() * scale;
                };
      }
      return vector;
    }
  }

  private final Holdings holdings = new Holdings();

  private static Version version(int id, long timeMs, Memory memory) {
    return new Version(
        new Memories.Key(1, new UUID(0, id)),
        memory.withId("m" + id),
        Instant.ofEpochMilli(timeMs),
        null,
        false);
  }

  private static double plainScore(Metric metric, float[] a, float[] b) {
    double product = 0;
    double aa = 0;
    double bb = 0;
    double gaps = 0;
    for (int i = 0; i < a.length; i++) {
      product += (double) a[i] * b[i];
      aa += (double) a[i] * a[i];
      bb += (double) b[i] * b[i];
      gaps += Math.pow((double) a[i] - b[i], 2);
    }
    return switch (metric) {
      case COSINE -> bb == 0 ? 0 : product / Math.sqrt(aa) / Math.sqrt(bb);
      case INNER_PRODUCT -> product;
      case L2 -> Math.sqrt(gaps);
    };
  }

  private List<String> search(String model, float... query) {
    return holdings.search(query, model, Metric.COSINE, 10, memory -> true).hits().stream()
        .map(hit -> hit.version().memory().id())
        .toList();
  }

  @Property(tries = 300, seed = "8")
  void searchesBetweenWritesAndReplacements_equalScoringEveryVector(
      @ForAll long seed,
      @ForAll Shape shape,
      @ForAll Metric metric,
      @ForAll @IntRange(min = 1, max = 70) int dimensions,
      @ForAll @IntRange(min = 1, max = 12) int k) {
    Random random = new Random(seed);
    Holdings held = new Holdings();
    Map<Integer, float[]> latest = new HashMap<>();
    for (int write = 1; write <= 1000; write++) {
      int id = random.nextInt(900);
      latest.put(id, shape.draw(random, dimensions));
      held.add(version(id, write, Memory.ofEmbedding(latest.get(id)).withPurpose("p" + id % 3)));
      if (write % 125 == 0) {
        float[] query = shape.draw(random, dimensions);
        query[0] = query[0] == 0 ? 1 : query[0];
        List<Double> expected =
            latest.entrySet().stream()
                .filter(entry -> entry.getKey() % 3 != 0)
                .map(entry -> plainScore(metric, query, entry.getValue()))
                .sorted(
                    metric == Metric.L2
                        ? Comparator.<Double>naturalOrder()
                        : Comparator.<Double>reverseOrder())
                .limit(k)
                .toList();

        List<Hit> hits = held.search(query, null, metric, k, m -> !m.purpose().equals("p0")).hits();

        assertThat(hits).hasSameSizeAs(expected);
        for (int i = 0; i < hits.size(); i++) {
          assertThat(hits.get(i).score())
              .isCloseTo(expected.get(i), within(1e-13 * Math.abs(expected.get(i))));
        }
      }
    }
  }

  @Test
  void theLongestVectors_doNotOverflowTheSums() {
    float[] ones = new float[Limits.DIMENSIONS];
    Arrays.fill(ones, Float.MAX_VALUE);
    float[] half = Arrays.copyOf(Arrays.copyOf(ones, ones.length / 2), ones.length);
    // Enough of them that the sketches are scanned.
    IntStream.range(3, 300).forEach(id -> holdings.add(version(id, 0, Memory.ofEmbedding(half))));
    holdings.add(version(2, 0, Memory.ofEmbedding(ones)));

    Hit best = holdings.search(ones, null, Metric.COSINE, 1, memory -> true).hits().get(0);

    assertThat(best.version().memory().id()).isEqualTo("m2");
    assertThat(best.score()).isCloseTo(1, within(1e-12));
  }

  @Test
  void aVersionThatArrivesLateWithAnEarlierTime_replacesNothing() {
    holdings.add(version(1, 20, Memory.ofText("new")));
    holdings.add(version(1, 10, Memory.ofText("old")));

    assertThat(texts(Selection.ALL)).containsExactly("new");
    assertThat(holdings.get("m1").orElseThrow().memory().text()).isEqualTo("new");
  }

  @Test
  void aListThatIsAskedForAgain_showsTheWritesAndTheFilterOfThatMoment() throws IOException {
    holdings.add(version(1, 20, Memory.ofText("a").withMetadata("{\"n\":1}")));
    holdings.add(version(2, 10, Memory.ofText("b").withMetadata("{\"n\":2}")));
    assertThat(texts(whereN(1))).containsExactly("a");
    assertThat(holdings.list(whereN(1))).isSameAs(holdings.list(whereN(1)));
    assertThat(texts(whereN(2))).containsExactly("b");

    holdings.add(version(1, 30, Memory.ofText("c").withMetadata("{\"n\":2}")));

    assertThat(texts(whereN(2))).containsExactly("b", "c");
    assertThat(holdings.get("m1").orElseThrow().memory().text()).isEqualTo("c");
    assertThat(holdings.get("m3")).isEmpty();
  }

  private static Selection whereN(int n) throws IOException {
    return new Selection(null, new Filter(Body.JSON.readTree("{\"n\":" + n + "}")));
  }

  private List<String> texts(Selection wanted) {
    return holdings.list(wanted).stream().map(v -> v.memory().text()).toList();
  }

  @Test
  void vectorsOfDifferentModelsOrLengths_areNeverCompared() {
    holdings.add(version(1, 0, Memory.ofEmbedding(1, 0).withModel("a")));
    holdings.add(version(2, 0, Memory.ofEmbedding(1, 0, 0).withModel("b")));
    assertThat(search(null, 1, 1)).containsExactly("m1");

    holdings.add(version(3, 0, Memory.ofEmbedding(1, 0).withModel("c")));
    assertThat(search("c", 1, 1)).containsExactly("m3");
    assertThat(search("d", 1, 1)).isEmpty();
    assertThatThrownBy(() -> search(null, 1, 1)).hasMessageContaining("several models");
    assertThatThrownBy(() -> search("b", 1, 1))
        .hasMessageContaining("2 dimensions")
        .hasMessageContaining("[3]");

    holdings.add(version(4, 0, Memory.ofEmbedding(1, 0)));
    assertThat(search(null, 1, 1)).containsExactly("m4");
    assertThatThrownBy(() -> search(null, 0, 0)).hasMessageContaining("no cosine");
  }

  @Test
  void replacingOneMemoryOverAndOver_takesNoMoreRoom() {
    for (int time = 0; time < 1000; time++) {
      holdings.add(version(1, time, Memory.ofEmbedding(1, time)));
      assertThat(search(null, 1, 1)).containsExactly("m1");
    }

    assertThat(holdings.bytes()).isLessThan(1000);
  }
}
