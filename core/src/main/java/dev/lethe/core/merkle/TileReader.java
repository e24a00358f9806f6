package dev.lethe.core.merkle;

import static dev.lethe.core.merkle.Merkle.HASH_BYTES;
import static dev.lethe.core.merkle.TileId.FULL;
import static dev.lethe.core.merkle.TileId.LEVELS;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.note.Checkpoint;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Picks, among the stored versions of a tile, the one that matches a hash already trusted. */
final class TileReader {
  // The edge's tiles can only be checked together, so their versions multiply.
  private static final int MAX_EDGE_VERSIONS = 16;

  private final TileSource source;

  /** What is stored for a tile: its own versions or, where it has none, the full tile's. */
  private record Stored(TileId id, Iterator<byte[]> versions) {}

  TileReader(TileSource source) {
    this.source = source;
  }

  RightEdge edge(Checkpoint checkpoint) {
    // The first version of each tile is nearly always the right one, and the others cost requests.
    for (int versions : new int[] {1, MAX_EDGE_VERSIONS}) {
      List<List<HashTile>> choices = new ArrayList<>();
      for (int level = 0; level < LEVELS; level++) {
        TileId id = TileId.edge(checkpoint.size(), level);
        choices.add(id.width() == 0 ? List.of(new HashTile()) : hashes(id, versions, any -> true));
      }
      RightEdge edge = combine(choices, new ArrayList<>(), checkpoint.root());
      if (edge != null) {
        return edge;
      }
    }
    throw new IntegrityException("the log's last tiles do not match the checkpoint's root");
  }

  HashTile full(TileId id, byte[] root) {
    return hashes(id, 1, tile -> Arrays.equals(tile.root(), root)).get(0);
  }

  List<byte[]> entries(TileId id, HashTile leaves) {
    Stored stored = find(id);
    while (stored.versions().hasNext()) {
      List<byte[]> entries =
          Framing.read(stored.versions().next(), stored.id().width()).orElse(List.of());
      if (entries.size() == stored.id().width()
          && IntStream.range(0, id.width())
              .allMatch(i -> Arrays.equals(Merkle.leafHash(entries.get(i)), leaves.node(0, i)))) {
        return entries.subList(0, id.width());
      }
    }
    throw mismatch(stored);
  }

  /** Returns at least one and at most {@code limit} different versions that pass the check. */
  private List<HashTile> hashes(TileId id, int limit, Predicate<HashTile> check) {
    Stored stored = find(id);
    List<HashTile> found = new ArrayList<>();
    List<byte[]> seen = new ArrayList<>();
    while (found.size() < limit && stored.versions().hasNext()) {
      byte[] bytes = stored.versions().next();
      if (bytes.length == stored.id().width() * HASH_BYTES
          && seen.stream().noneMatch(other -> Arrays.equals(other, bytes))) {
        HashTile tile = HashTile.of(bytes, id.width());
        if (check.test(tile)) {
          found.add(tile);
          seen.add(bytes);
        }
      }
    }
    if (found.isEmpty()) {
      throw mismatch(stored);
    }
    return found;
  }

  private Stored find(TileId id) {
    for (TileId place : id.width() == FULL ? List.of(id) : List.of(id, id.full())) {
      Iterator<byte[]> versions = source.candidates(place.path()).iterator();
      if (versions.hasNext()) {
        return new Stored(place, versions);
      }
    }
    throw new IntegrityException(id.path() + " is missing from the log");
  }

  private static @Nullable RightEdge combine(
      List<List<HashTile>> choices, List<HashTile> chosen, byte[] root) {
    if (chosen.size() == LEVELS) {
      RightEdge edge = new RightEdge(chosen);
      return Arrays.equals(edge.root(), root) ? edge : null;
    }
    for (HashTile tile : choices.get(chosen.size())) {
      chosen.add(tile);
      RightEdge edge = combine(choices, chosen, root);
      if (edge != null) {
        return edge;
      }
      chosen.remove(chosen.size() - 1);
    }
    return null;
  }

  private static IntegrityException mismatch(Stored stored) {
    return new IntegrityException(stored.id().path() + " does not match the checkpoint");
  }
}
