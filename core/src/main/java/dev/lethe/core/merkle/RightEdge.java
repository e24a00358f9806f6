package dev.lethe.core.merkle;

import static dev.lethe.core.merkle.TileId.HEIGHT;
import static dev.lethe.core.merkle.TileId.LEVELS;

import java.util.List;

/** The partial tile of each level, which together give a tree's root. */
final class RightEdge {
  private final List<HashTile> tiles;

  // Element h hashes the entries from the edge's complete subtree of height h to the tree's end.
  private final byte[][] tails = new byte[Long.SIZE][];
  private final byte[] root;

  RightEdge(List<HashTile> tiles) {
    this.tiles = List.copyOf(tiles);
    byte[] tail = null;
    for (int height = 0; height < LEVELS * HEIGHT; height++) {
      HashTile tile = tiles.get(height / HEIGHT);
      int subtrees = tile.width() >> (height % HEIGHT);
      if (subtrees % 2 == 1) {
        byte[] last = tile.node(height % HEIGHT, subtrees - 1);
        tail = tail == null ? last : Merkle.nodeHash(last, tail);
        tails[height] = tail;
      }
    }
    root = tail == null ? Merkle.emptyRoot() : tail;
  }

  HashTile tile(int level) {
    return tiles.get(level);
  }

  byte[] tail(int height) {
    return tails[height].clone();
  }

  byte[] root() {
    return root;
  }
}
