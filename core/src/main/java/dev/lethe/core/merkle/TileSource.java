package dev.lethe.core.merkle;

/** Where a log's files come from. Nothing it returns is trusted. */
@FunctionalInterface
public interface TileSource {
  /**
   * Returns every version stored at the path, the likeliest first, or none. The reader stops at the
   * one that matches the signed tree, so later ones are best fetched on demand.
   */
  Iterable<byte[]> candidates(String path);
}
