package dev.lethe.console.search;

import dev.lethe.console.request.Problem;
import dev.lethe.core.command.Memory;
import dev.lethe.store.subject.Memories;
import dev.lethe.store.subject.Memories.Version;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One subject's memories in clear. Not thread-safe. */
public final class Holdings {
  /** Roughly the objects around one memory's content. */
  private static final int OVERHEAD_BYTES = 450;

  private final Map<Memories.Key, Version> versions = new LinkedHashMap<>();
  private final Map<Space, Integer> counts = new HashMap<>();

  /** Each is built by its first search. It keeps replaced versions until they are many. */
  private final Map<Space, VectorIndex> indexes = new HashMap<>();

  /** A shared memory, or an alias's, may have the same id as another. This has the later one. */
  private final Map<String, Version> byId = new HashMap<>();

  /** The last list that was asked for, since its next page is likely to be. */
  private @Nullable Listing listing;

  private long bytes;
  private long replacedBytes;

  /**
   * The answer of a search.
   *
   * @param skipped how many memories have no vector that the query can be compared with
   */
  public record Found(List<Hit> hits, int skipped) {}

  private record Listing(Predicate<Memory> wanted, List<Version> versions) {}

  void add(Version version) {
    Version old = versions.get(version.key());
    if (old != null) {
      if (old.time().isAfter(version.time())) {
        return;
      }
      remove(old);
    }
    versions.put(version.key(), version);
    listing = null;
    if (version.memory().id() != null) {
      byId.merge(
          version.memory().id(),
          version,
          (held, added) -> held.time().isAfter(added.time()) ? held : added);
    }
    bytes += size(version.memory());
    Space.of(version.memory())
        .ifPresent(
            space -> {
              counts.merge(space, 1, Integer::sum);
              Optional.ofNullable(indexes.get(space)).ifPresent(index -> index.add(version));
            });
  }

  /** Returns an estimate of the heap that it takes, its indexes included. */
  long bytes() {
    return bytes + replacedBytes;
  }

  public boolean contains(Version version) {
    return version.equals(versions.get(version.key()));
  }

  Set<Space> spaces() {
    return counts.keySet();
  }

  public Optional<Version> get(String id) {
    return Optional.ofNullable(byId.get(id));
  }

  /** Returns the wanted memories, oldest first. The list does not change afterwards. */
  public List<Version> list(Predicate<Memory> wanted) {
    if (listing == null || !listing.wanted().equals(wanted)) {
      listing =
          new Listing(
              wanted,
              versions.values().stream()
                  .filter(version -> wanted.test(version.memory()))
                  .sorted(Comparator.comparing(Version::time))
                  .toList());
    }
    return listing.versions();
  }

  /** Searches the vectors of one model. A query that names none must leave no doubt which. */
  @SuppressWarnings("ReferenceEquality") // An equal version may have replaced one in the index.
  public Found search(
      float[] query, @Nullable String model, Metric metric, int k, Predicate<Memory> wanted) {
    Space space = choose(model, query.length);
    int count = counts.getOrDefault(space, 0);
    List<Hit> hits =
        count == 0
            ? List.of()
            : indexes
                .computeIfAbsent(space, this::index)
                .search(
                    query, metric, k, v -> versions.get(v.key()) == v && wanted.test(v.memory()));
    return new Found(hits, versions.size() - count);
  }

  private Space choose(@Nullable String model, int dimensions) {
    Space asked = new Space(model, dimensions);
    List<Space> possible =
        counts.keySet().stream()
            .filter(space -> model == null || model.equals(space.model()))
            .toList();
    if (possible.isEmpty() || possible.contains(asked)) {
      return asked;
    }
    List<Space> fitting =
        possible.stream().filter(space -> space.dimensions() == dimensions).toList();
    if (fitting.isEmpty()) {
      List<Integer> held =
          possible.stream().map(Space::dimensions).distinct().sorted().limit(8).toList();
      throw new Problem(
          400,
          "wrong-dimensions",
          "the query has " + dimensions + " dimensions, and the subject's vectors have " + held);
    }
    if (fitting.size() > 1) {
      throw new Problem(
          400, "ambiguous-model", "the subject has vectors of several models; name one as 'model'");
    }
    return fitting.get(0);
  }

  private VectorIndex index(Space space) {
    VectorIndex index = new VectorIndex(space.dimensions(), counts.getOrDefault(space, 0));
    versions.values().stream()
        .filter(v -> Space.of(v.memory()).equals(Optional.of(space)))
        .forEach(index::add);
    return index;
  }

  private void remove(Version old) {
    versions.remove(old.key());
    Space.of(old.memory())
        .ifPresent(space -> counts.computeIfPresent(space, (s, n) -> n == 1 ? null : n - 1));
    bytes -= size(old.memory());
    replacedBytes += size(old.memory());
    if (replacedBytes > bytes / 4) {
      indexes.clear();
      replacedBytes = 0;
    }
  }

  private static long size(Memory memory) {
    long characters =
        Stream.of(memory.id(), memory.text(), memory.metadata(), memory.purpose(), memory.model())
            .mapToLong(text -> text == null ? 0 : text.length())
            .sum();
    byte[] embedding = memory.embedding();
    // The sketch adds a quarter, and its room to grow a little more.
    return OVERHEAD_BYTES + 2 * characters + (embedding == null ? 0 : embedding.length * 4L / 3);
  }
}
