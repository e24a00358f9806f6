package dev.lethe.core.probe;

import java.util.List;

/** Inverts vectors and says only how near it came. The text that it finds never leaves it. */
public interface Scorer extends AutoCloseable {
  /** A kind of scorer, found with {@link java.util.ServiceLoader}. Making one loads no model. */
  interface Type {
    /** Returns the value of {@code lethe.probe.inverter} that selects it. */
    String name();

    /** Loads the model, which may mean a download. */
    Scorer load(Setup setup) throws InterruptedException;
  }

  /**
   * What to load, and how hard to search.
   *
   * @param model the embedder's name or folder
   */
  record Setup(String model, int steps, int beam) {}

  /** Returns the embedder's name, as the log gives it. */
  String model();

  int dimensions();

  /** Says whether a write's {@code model} means this embedder. */
  boolean isNamed(String name);

  /**
   * Returns, for each vector, its cosine to that of the best text found. The same vector always
   * gets the same score.
   */
  List<Double> score(List<float[]> vectors) throws InterruptedException;

  @Override
  void close();
}
