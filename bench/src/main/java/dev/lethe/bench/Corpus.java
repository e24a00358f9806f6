package dev.lethe.bench;

import dev.lethe.core.command.Memory;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Seeded memories that are unlike {@link Workload}'s: 100 to 3,000 characters in four scripts, 30
 * keys of metadata, and 1,024 dimensions that cluster in topics.
 */
final class Corpus {
  static final int DIMENSIONS = 1024;

  /** A quarter of the memories have this purpose. */
  static final String PURPOSE = "marketing";

  /** One memory in this many has a given value of the metadata's {@code thread}. */
  static final int THREADS = 100;

  private static final int TOPICS = 20;
  private static final List<String> WORDS =
      List.of(
          "заказ задержан доставка завтра 注文 配送 遅延 お問い合わせ الطلب تأخر الشحن order invoice \"late\" 🙂"
              .split(" ", -1));

  private Corpus() {}

  static String id(int n) {
    return "note-" + n;
  }

  static Memory memory(int n) {
    SplittableRandom random = new SplittableRandom(n);
    String metadata =
        IntStream.range(1, 30)
            .mapToObj(key -> "\"field_" + key + "\":\"" + random.nextLong() + "\"")
            .collect(Collectors.joining(",", "{", ",\"thread\":" + n % THREADS + "}"));
    return Memory.ofText(text(random, (int) (100 * Math.pow(30, random.nextDouble()))))
        .withId(id(n))
        .withEmbedding(vector(n))
        .withMetadata(metadata)
        .withPurpose(n % 4 == 3 ? PURPOSE : "support");
  }

  static String text(SplittableRandom random, int characters) {
    StringBuilder text = new StringBuilder();
    while (text.length() < characters) {
      text.append(WORDS.get(random.nextInt(WORDS.size()))).append(' ');
    }
    return text.toString();
  }

  /** Two vectors of one topic have a cosine of about 0.8. */
  static float[] vector(int n) {
    float[] vector = Workload.vector(new SplittableRandom(-1 - n % TOPICS), DIMENSIONS);
    float[] own = Workload.vector(new SplittableRandom(n), DIMENSIONS);
    for (int i = 0; i < DIMENSIONS; i++) {
      vector[i] += own[i] / 2;
    }
    return vector;
  }

  /**
   * Draws one of {@code people}, so that each tenfold range of numbers is as likely as the next.
   */
  static int skewed(int n, int people) {
    return (int) Math.pow(people, new SplittableRandom(~n).nextDouble()) - 1;
  }
}
