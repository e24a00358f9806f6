package dev.lethe.core.merkle;

import static dev.lethe.core.merkle.TileId.ENTRIES;
import static dev.lethe.core.merkle.TileId.FULL;
import static dev.lethe.core.merkle.TileId.LEVELS;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Stream;

/** Appends to a tree while holding only its right edge. Not thread-safe. */
public final class TreeBuilder {
  private final List<HashTile> edge =
      new ArrayList<>(Stream.generate(HashTile::new).limit(LEVELS).toList());
  private final ByteArrayOutputStream bundle = new ByteArrayOutputStream();
  private long size;
  private long sizeAtLastPartials;

  private TreeBuilder() {}

  public static TreeBuilder empty() {
    return new TreeBuilder();
  }

  /** Continues a stored log from its checkpoint. */
  public static TreeBuilder resume(TiledLog log) {
    TreeBuilder tree = new TreeBuilder();
    tree.size = log.checkpoint().size();
    tree.sizeAtLastPartials = tree.size;
    for (TileId id : tree.partialsBeyond(0)) {
      byte[] bytes = log.tileBytes(id);
      if (id.level() == ENTRIES) {
        tree.bundle.writeBytes(bytes);
      } else {
        tree.edge.set(id.level(), HashTile.of(bytes, id.width()));
      }
    }
    return tree;
  }

  /** Adds an entry and hands over the tiles it fills. If the consumer throws, drop this builder. */
  public void append(byte[] entry, Consumer<Tile> fullTiles) {
    Framing.write(entry, bundle);
    edge.get(0).add(Merkle.leafHash(entry));
    long index = size++ / FULL;
    if (size % FULL == 0) {
      fullTiles.accept(tile(new TileId(ENTRIES, index, FULL)));
      bundle.reset();
    }
    for (int level = 0; edge.get(level).width() == FULL; level++, index /= FULL) {
      fullTiles.accept(tile(new TileId(level, index, FULL)));
      edge.get(level + 1).add(edge.get(level).root());
      edge.set(level, new HashTile());
    }
  }

  public long size() {
    return size;
  }

  public byte[] root() {
    return new RightEdge(edge).root();
  }

  /** Returns the partial tiles that changed since the last call. A checkpoint needs them stored. */
  public List<Tile> partialTiles() {
    List<Tile> changed = partialsBeyond(sizeAtLastPartials).stream().map(this::tile).toList();
    sizeAtLastPartials = size;
    return changed;
  }

  private List<TileId> partialsBeyond(long oldSize) {
    List<TileId> ids = new ArrayList<>();
    for (int level = ENTRIES; level < LEVELS; level++) {
      TileId id = TileId.edge(size, level);
      if (id.width() > 0 && id.end() > oldSize) {
        ids.add(id);
      }
    }
    return ids;
  }

  private Tile tile(TileId id) {
    return new Tile(
        id.path(),
        id.level() == ENTRIES ? bundle.toByteArray() : edge.get(id.level()).bytes(id.width()));
  }
}
