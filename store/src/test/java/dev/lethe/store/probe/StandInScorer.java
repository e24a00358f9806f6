package dev.lethe.store.probe;

import dev.lethe.core.LetheException;
import dev.lethe.core.probe.Scorer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;

/**
 * Embeds a text as the count of each ASCII character, and inverts by rounding to counts. So a
 * text's vector scores 1, and noise about 0.7. The model's name picks a fault.
 */
public final class StandInScorer implements Scorer {
  /** Every call that any of them has had. */
  public static final List<List<float[]>> CALLS = new CopyOnWriteArrayList<>();

  private static final int DIMENSIONS = 128;

  /** Registered as a service. */
  public static final class Registration implements Scorer.Type {
    @Override
    public String name() {
      return "stand-in";
    }

    @Override
    public Scorer load(Setup setup) {
      if (setup.model().equals("unloadable")) {
        throw new LetheException("there is no such model");
      }
      return new StandInScorer(setup.model());
    }
  }

  private final String model;

  private StandInScorer(String model) {
    this.model = model;
  }

  public static Probing probing(String model) {
    return new Probing("stand-in", new Setup(model, 7, 3), 0, Duration.ofMinutes(1), false);
  }

  public static float[] embed(String text) {
    float[] vector = new float[DIMENSIONS];
    text.chars().forEach(c -> vector[c]++);
    return vector;
  }

  @Override
  public String model() {
    return model;
  }

  @Override
  public int dimensions() {
    return DIMENSIONS;
  }

  @Override
  public boolean isNamed(String name) {
    return name.equals(model);
  }

  @Override
  public List<Double> score(List<float[]> vectors) throws InterruptedException {
    CALLS.add(vectors);
    if (model.equals("broken")) {
      throw new OutOfMemoryError("the device is full");
    }
    if (model.equals("fussy") && vectors.stream().anyMatch(vector -> vector['!'] == 1)) {
      new CountDownLatch(1).await();
    }
    return vectors.stream().map(StandInScorer::score).toList();
  }

  @Override
  public void close() {}

  private static double score(float[] vector) {
    double[] given = IntStream.range(0, DIMENSIONS).mapToDouble(i -> vector[i]).toArray();
    double[] counts =
        IntStream.range(0, DIMENSIONS).mapToDouble(i -> Math.max(0, Math.rint(given[i]))).toArray();
    return dot(given, counts) / Math.sqrt(dot(given, given) * dot(counts, counts));
  }

  private static double dot(double[] one, double[] other) {
    return IntStream.range(0, DIMENSIONS).mapToDouble(i -> one[i] * other[i]).sum();
  }
}
