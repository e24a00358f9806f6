package dev.lethe.store.probe;

import dev.lethe.core.entry.Finding;
import dev.lethe.core.probe.Scorer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.ServiceLoader;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Scores evidence with a model, which it loads when it first has something to invert. */
final class Gauge implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Gauge.class);

  /** Keeps sampled writes from trying a download that fails several times a second. */
  private static final Duration REST_AFTER_FAILED_LOAD = Duration.ofMinutes(1);

  private final Probing probing;
  private @Nullable Scorer scorer;
  private @Nullable Double control;
  private Cause whyNoScorer = Cause.NO_MODEL;
  private long loadAtNanos = System.nanoTime();

  Gauge(Probing probing) {
    this.probing = probing;
  }

  /** Returns a finding for each piece of evidence. All vectors go to the model in one call. */
  List<Finding> judge(List<Evidence> batch) throws InterruptedException {
    if (scorer == null && !batch.stream().allMatch(e -> e.exhibit() instanceof Evidence.Missing)) {
      load();
    }
    if (scorer == null) {
      return unscored(batch, whyNoScorer);
    }
    try {
      return score(scorer, batch);
    } catch (RuntimeException | Error e) {
      // Its message could quote the text that the model was working on.
      LOG.warn("The inverter failed with {}", e.getClass().getName());
      return unscored(batch, Cause.MODEL_FAILED);
    }
  }

  @Override
  public void close() {
    if (scorer != null) {
      scorer.close();
    }
  }

  private void load() throws InterruptedException {
    if (probing.inverter().equals(Probing.NO_INVERTER) || System.nanoTime() - loadAtNanos < 0) {
      return;
    }
    try {
      for (Scorer.Type type : ServiceLoader.load(Scorer.Type.class)) {
        if (type.name().equals(probing.inverter())) {
          scorer = type.load(probing.setup());
          return;
        }
      }
      LOG.warn(
          "Probes get no score: the inverter '{}' is not on the job's class path; see docs/probes.md",
          probing.inverter());
    } catch (RuntimeException | Error e) {
      LOG.warn("Probes get no score: {} did not load", probing.setup().model(), e);
      whyNoScorer = Cause.MODEL_FAILED;
    }
    loadAtNanos = System.nanoTime() + REST_AFTER_FAILED_LOAD.toNanos();
  }

  private List<Finding> score(Scorer model, List<Evidence> batch) throws InterruptedException {
    List<float[]> vectors =
        batch.stream()
            .map(Evidence::exhibit)
            .filter(exhibit -> misfit(model, exhibit).isEmpty())
            .map(e -> e instanceof Evidence.Closed c ? asVector(model, c.ciphertext()) : vector(e))
            .toList();
    Iterator<Double> scores = model.score(vectors).iterator();
    Scorer.Setup setup = probing.setup();
    List<Finding> findings = new ArrayList<>();
    for (Evidence evidence : batch) {
      Optional<Cause> misfit = misfit(model, evidence.exhibit());
      findings.add(
          misfit.isPresent()
              ? evidence.unscored(misfit.get())
              : evidence.scored(
                  new Finding.Scores(
                      model.model(), setup.steps(), setup.beam(), scores.next(), control(model))));
    }
    return findings;
  }

  /** The same noise always gets the same score, so it is inverted once. */
  private double control(Scorer model) throws InterruptedException {
    if (control == null) {
      byte[] noise = new byte[model.dimensions()];
      new Random(1).nextBytes(noise);
      control = model.score(List.of(asVector(model, noise))).get(0);
    }
    return control;
  }

  private static Optional<Cause> misfit(Scorer model, Evidence.Exhibit exhibit) {
    if (exhibit instanceof Evidence.Missing missing) {
      return Optional.of(missing.cause());
    }
    if (exhibit instanceof Evidence.Opened opened) {
      if (opened.model() != null && !model.isNamed(opened.model())) {
        return Optional.of(Cause.WRONG_MODEL);
      }
      if (opened.vector().length != model.dimensions()) {
        return Optional.of(Cause.WRONG_SIZE);
      }
    }
    return Optional.empty();
  }

  private static float[] vector(Evidence.Exhibit exhibit) {
    return ((Evidence.Opened) exhibit).vector();
  }

  /** Takes a byte for each dimension. Read as floats, one huge value would drown the rest. */
  private static float[] asVector(Scorer model, byte[] bytes) {
    float[] vector = new float[model.dimensions()];
    for (int i = 0; i < vector.length; i++) {
      vector[i] = bytes[i % bytes.length];
    }
    return vector;
  }

  private static List<Finding> unscored(List<Evidence> batch, Cause cause) {
    return batch.stream()
        .map(e -> e.unscored(e.exhibit() instanceof Evidence.Missing m ? m.cause() : cause))
        .toList();
  }
}
