package dev.lethe.core.merkle;

/** A hash tile or an entry bundle, with its path below the log's prefix. */
public record Tile(String path, byte[] bytes) {
  /** The longest entry that a bundle can hold. */
  public static final int MAX_ENTRY_BYTES = 0xFFFF;

  /** The size of a full bundle of the longest entries. */
  public static final int MAX_BYTES = TileId.FULL * (Short.BYTES + MAX_ENTRY_BYTES);
}
