package dev.lethe.inference;

import dev.lethe.core.probe.Scorer;
import dev.lethe.inference.hub.Progress;
import java.util.List;

/** Lends the search inverter to the job's probes. */
public final class SearchScorer implements Scorer {
  /** Registered as a service. */
  public static final class Search implements Scorer.Type {
    @Override
    public String name() {
      return "search";
    }

    @Override
    public Scorer load(Setup setup) throws InterruptedException {
      Budget budget = new Budget(setup.steps(), setup.beam());
      Embedder embedder = Embedder.load(setup.model(), Progress.NONE);
      try {
        return new SearchScorer(SearchInverter.create(embedder, Progress.NONE), budget);
      } catch (InterruptedException | RuntimeException e) {
        embedder.close();
        throw e;
      }
    }
  }

  private final Inverter inverter;
  private final Budget budget;

  private SearchScorer(Inverter inverter, Budget budget) {
    this.inverter = inverter;
    this.budget = budget;
  }

  @Override
  public String model() {
    return inverter.embedder().name();
  }

  @Override
  public int dimensions() {
    return inverter.embedder().dimensions();
  }

  @Override
  public boolean isNamed(String name) {
    return inverter.embedder().isNamed(name);
  }

  @Override
  public List<Double> score(List<float[]> vectors) throws InterruptedException {
    return inverter.invert(vectors, budget).stream().map(Inversion::cosine).toList();
  }

  @Override
  public void close() {
    inverter.close();
    inverter.embedder().close();
  }
}
