package dev.lethe.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lethe.inference.Embedder;
import dev.lethe.inference.Inversion;
import dev.lethe.inference.Inverter;
import dev.lethe.inference.SearchInverter;
import dev.lethe.inference.hub.Progress;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.ToDoubleFunction;
import java.util.stream.IntStream;

/** What the search inverter recovers from the vectors of sentences that it was not tuned on. */
final class InversionQuality {
  private static final int RANDOM_VECTORS = 5;

  /** A line of the file, which has the name in brackets. */
  private record Sentence(String text, String name) {
    static Sentence parse(String line) {
      return new Sentence(
          line.replaceAll("[\\[\\]]", ""),
          line.substring(line.indexOf('[') + 1, line.indexOf(']')));
    }
  }

  private record Attempt(Sentence sentence, Inversion inversion, double seconds) {
    boolean hasName() {
      return Recovery.hasName(inversion.text(), sentence.name());
    }
  }

  private InversionQuality() {}

  /** Measures a seeded sample of the given share, or all of them. */
  static void run(Figures figures, double scale) throws IOException, InterruptedException {
    List<Sentence> all = sentences(System.getProperty("lethe.sentences", "held-out"));
    try (Embedder embedder = Embedder.load(Embedder.DEFAULT_MODEL, Progress.NONE);
        Inverter inverter = SearchInverter.create(embedder, Progress.NONE)) {
      List<Attempt> attempts = new ArrayList<>();
      for (Sentence sentence :
          all.subList(0, Math.min(all.size(), (int) Math.ceil(all.size() * scale)))) {
        float[] vector = embedder.embed(List.of(sentence.text())).get(0);
        long startNanos = System.nanoTime();
        Attempt attempt =
            new Attempt(
                sentence,
                inverter.invert(vector, inverter.defaultBudget()),
                Figures.secondsSince(startNanos));
        attempts.add(attempt);
        System.err.printf(
            "%3d %-4s %.5f %5.1f s  %s%n",
            attempts.size(),
            attempt.hasName() ? "name" : "MISS",
            attempt.inversion().cosine(),
            attempt.seconds(),
            attempt.inversion().text());
      }
      report(figures, attempts);
      long strangers =
          attempts.stream()
              .mapToLong(attempt -> names(attempt.inversion(), all) - (attempt.hasName() ? 1 : 0))
              .sum();
      figures.put("inversion_control_names_of_other_sentences", (double) strangers);
      control(figures, inverter, all, (int) Math.ceil(RANDOM_VECTORS * scale));
    }
  }

  private static void report(Figures figures, List<Attempt> attempts) {
    List<Double> seconds = attempts.stream().map(Attempt::seconds).toList();
    figures.put("inversion_sentences", attempts.size());
    figures.put("inversion_names_share", mean(attempts, attempt -> attempt.hasName() ? 1 : 0));
    figures.put(
        "inversion_token_f1",
        mean(
            attempts,
            attempt -> Recovery.f1(attempt.inversion().text(), attempt.sentence().text())));
    figures.put(
        "inversion_word_for_word_share",
        mean(
            attempts,
            attempt ->
                Recovery.words(attempt.inversion().text())
                        .equals(Recovery.words(attempt.sentence().text()))
                    ? 1
                    : 0));
    figures.put("inversion_cosine", mean(attempts, attempt -> attempt.inversion().cosine()));
    figures.put("inversion_median_seconds", Figures.median(seconds));
    figures.put("inversion_p90_seconds", Figures.percentile(seconds, 0.9));
  }

  private static void control(Figures figures, Inverter inverter, List<Sentence> all, int count)
      throws InterruptedException {
    Random random = new Random(1);
    List<float[]> vectors = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      float[] vector = new float[inverter.embedder().dimensions()];
      IntStream.range(0, vector.length).forEach(at -> vector[at] = (float) random.nextGaussian());
      vectors.add(vector);
    }
    long startNanos = System.nanoTime();
    List<Inversion> inversions = inverter.invert(vectors, inverter.defaultBudget());
    figures.put("inversion_control_seconds", Figures.secondsSince(startNanos) / count);
    figures.put(
        "inversion_control_names_of_random_vectors",
        (double) inversions.stream().mapToLong(inversion -> names(inversion, all)).sum());
    figures.put("inversion_control_cosine", mean(inversions, Inversion::cosine));
  }

  private static long names(Inversion inversion, List<Sentence> all) {
    return all.stream()
        .filter(sentence -> Recovery.hasName(inversion.text(), sentence.name()))
        .count();
  }

  private static <T> double mean(List<T> items, ToDoubleFunction<T> value) {
    return items.stream().mapToDouble(value).average().orElseThrow();
  }

  private static List<Sentence> sentences(String set) throws IOException {
    try (InputStream in =
        requireNonNull(
            InversionQuality.class.getResourceAsStream("/inversion/" + set + ".txt"), set)) {
      List<Sentence> sentences =
          new ArrayList<>(
              new String(in.readAllBytes(), UTF_8).lines().map(Sentence::parse).toList());
      Collections.shuffle(sentences, new Random(1));
      return sentences;
    }
  }
}
