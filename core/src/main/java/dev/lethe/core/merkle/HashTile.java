package dev.lethe.core.merkle;

import static dev.lethe.core.merkle.Merkle.HASH_BYTES;
import static dev.lethe.core.merkle.TileId.FULL;
import static dev.lethe.core.merkle.TileId.HEIGHT;

import java.util.Arrays;

/** A tile's hashes, and every complete subtree above them. */
final class HashTile {
  // A binary heap: the tile's root is node 1, and its own hashes start at node FULL.
  private final byte[] nodes = new byte[2 * FULL * HASH_BYTES];
  private int width;

  /** Reads the first {@code width} hashes. */
  static HashTile of(byte[] bytes, int width) {
    HashTile tile = new HashTile();
    for (int i = 0; i < width; i++) {
      tile.add(slice(bytes, i));
    }
    return tile;
  }

  void add(byte[] hash) {
    int node = FULL + width++;
    System.arraycopy(hash, 0, nodes, node * HASH_BYTES, HASH_BYTES);
    for (; node > 1 && node % 2 == 1; node /= 2) {
      hash = Merkle.nodeHash(slice(nodes, node - 1), hash);
      System.arraycopy(hash, 0, nodes, node / 2 * HASH_BYTES, HASH_BYTES);
    }
  }

  int width() {
    return width;
  }

  /** Returns the hash of the {@code index}th complete subtree of that height. */
  byte[] node(int height, int index) {
    return slice(nodes, (FULL >> height) + index);
  }

  /** Returns the hash of a full tile. */
  byte[] root() {
    return node(HEIGHT, 0);
  }

  /** Returns the stored form of the first {@code count} hashes. */
  byte[] bytes(int count) {
    return Arrays.copyOfRange(nodes, FULL * HASH_BYTES, (FULL + count) * HASH_BYTES);
  }

  private static byte[] slice(byte[] hashes, int index) {
    return Arrays.copyOfRange(hashes, index * HASH_BYTES, (index + 1) * HASH_BYTES);
  }
}
