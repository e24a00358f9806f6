package dev.lethe.console.search;

import static java.util.Objects.requireNonNull;

import dev.lethe.console.request.Problem;
import dev.lethe.core.LetheException;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Rejection;
import dev.lethe.inference.Embedder;
import dev.lethe.inference.Inversion;
import dev.lethe.inference.Inverter;
import dev.lethe.inference.SearchInverter;
import dev.lethe.inference.hub.Progress;
import dev.lethe.store.subject.Memories.Version;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The server's embedding model and its inverter. Each is loaded when it is first needed. */
public final class TextModel implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TextModel.class);

  private final String nameOrFolder;
  private @Nullable Embedder embedder;

  /** An inversion takes every core for seconds, so one runs at a time. This guards the inverter. */
  private final Semaphore turn = new Semaphore(1, true);

  private @Nullable Inverter inverter;

  public TextModel(String nameOrFolder) {
    this.nameOrFolder = nameOrFolder;
  }

  /** Returns a text's vector. If the request names a model, it must be this one. */
  public float[] embed(String text, @Nullable String model) {
    float[] vector = embedder().embed(List.of(text)).get(0);
    embedder().check(vector, model);
    return vector;
  }

  /** Returns the name under which a subject has this model's vectors, or null if under none. */
  public @Nullable String nameIn(Holdings holdings) {
    Embedder loaded = embedder();
    return holdings.spaces().stream()
        .map(Space::model)
        .filter(name -> name != null && loaded.isNamed(name))
        .sorted()
        .findFirst()
        .orElse(
            holdings.spaces().contains(new Space(null, loaded.dimensions()))
                ? null
                : loaded.name());
  }

  /** Inverts the first few of these memories' vectors that this model can have made. */
  public Map<Version, Inversion> invert(List<Version> versions, int limit)
      throws InterruptedException {
    Embedder loaded = embedder();
    List<Version> fitting =
        versions.stream().filter(v -> fits(loaded, v.memory())).limit(limit).toList();
    if (!turn.tryAcquire(10, TimeUnit.SECONDS)) {
      throw new Problem(503, "busy", "another inversion is running");
    }
    try {
      Map<Version, Inversion> inversions = new LinkedHashMap<>();
      for (Version version : fitting) {
        if (inverter == null) {
          inverter = SearchInverter.create(loaded, Progress.NONE);
        }
        inversions.put(
            version,
            inverter.invert(requireNonNull(version.memory().vector()), inverter.defaultBudget()));
      }
      return inversions;
    } finally {
      turn.release();
    }
  }

  /** Frees native memory, unless an inversion is still using it. */
  @Override
  public synchronized void close() {
    if (turn.tryAcquire()) {
      Optional.ofNullable(inverter).ifPresent(Inverter::close);
      Optional.ofNullable(embedder).ifPresent(Embedder::close);
    }
  }

  private synchronized Embedder embedder() {
    if (embedder == null) {
      try {
        embedder = Embedder.load(nameOrFolder, Progress.NONE);
      } catch (LetheException e) {
        LOG.warn("Cannot load lethe.api.model: {}", e.getMessage());
        throw new Problem(
            501, "no-model", "the embedding model cannot be loaded; the server's log says why");
      }
    }
    return embedder;
  }

  private static boolean fits(Embedder embedder, Memory memory) {
    try {
      embedder.check(Objects.requireNonNullElse(memory.vector(), new float[0]), memory.model());
      return true;
    } catch (Rejection anothersOrNone) {
      return false;
    }
  }
}
