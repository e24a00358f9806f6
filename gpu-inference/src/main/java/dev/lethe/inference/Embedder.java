package dev.lethe.inference;

import dev.lethe.core.command.Reason;
import dev.lethe.core.command.Rejection;
import dev.lethe.inference.hub.ModelFiles;
import dev.lethe.inference.hub.Progress;
import dev.lethe.inference.model.SentenceModel;
import dev.lethe.inference.model.Vectors;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns texts into vectors, as Sentence Transformers does. Thread-safe until it is closed. */
public final class Embedder implements AutoCloseable {
  public static final String DEFAULT_MODEL = "sentence-transformers/all-MiniLM-L6-v2";

  private final SentenceModel model;
  private final String name;

  private Embedder(String nameOrFolder, Progress progress, boolean bare) {
    ModelFiles files = ModelFiles.open(nameOrFolder, progress);
    model = new SentenceModel(files, bare);
    name = files.name() + (bare ? "+bare" : "");
  }

  /**
   * Loads a model from a folder, or by its name on the Hugging Face hub.
   *
   * @throws LetheException if it cannot be fetched or is of a kind that is not supported
   */
  public static Embedder load(String nameOrFolder, Progress progress) {
    return new Embedder(nameOrFolder, progress, false);
  }

  /**
   * Loads a model's encoder alone and averages its tokens, with no dense layer or normalisation.
   * Vec2Text was trained on such vectors. Its name ends in "+bare".
   */
  public static Embedder loadBare(String nameOrFolder, Progress progress) {
    return new Embedder(nameOrFolder, progress, true);
  }

  /** Returns a vector for each text. What is past the model's limit of tokens is left out. */
  public List<float[]> embed(List<String> texts) {
    return model.embed(texts);
  }

  public int dimensions() {
    return model.dimensions();
  }

  /** Returns the model's name on the hub, or that of its folder. */
  public String name() {
    return name;
  }

  /**
   * Refuses a vector that this model cannot have made.
   *
   * @param declaredModel the model that the vector is said to be from; its owner and letter case do
   *     not count
   * @throws Rejection with the cause
   */
  public void check(float[] vector, @Nullable String declaredModel) {
    if (declaredModel != null && !isNamed(declaredModel)) {
      throw new Rejection(
          Reason.INVALID_FIELD, "'model' says that the vector is not from " + name());
    }
    if (vector.length != dimensions()) {
      throw new Rejection(
          Reason.INVALID_FIELD,
          "'embedding' has "
              + vector.length
              + " dimensions, but "
              + name()
              + " makes "
              + dimensions());
    }
    double square = Vectors.dot(vector, vector);
    if (square == 0 || !Double.isFinite(square)) {
      throw new Rejection(
          Reason.INVALID_FIELD, "'embedding' is all zeros or not finite, so it has no direction");
    }
  }

  /** Says whether a name is this model's. Its owner and letter case do not count. */
  public boolean isNamed(String other) {
    return withoutOwner(other).equalsIgnoreCase(withoutOwner(name));
  }

  SentenceModel model() {
    return model;
  }

  private static String withoutOwner(String name) {
    return name.substring(name.lastIndexOf('/') + 1).strip();
  }

  @Override
  public void close() {
    model.close();
  }
}
