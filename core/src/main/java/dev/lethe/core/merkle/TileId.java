package dev.lethe.core.merkle;

import dev.lethe.core.IntegrityException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A tile's place in the tree.
 *
 * @param level 0 for leaf hashes, one more for every eight levels of the tree, or {@link #ENTRIES}
 * @param index counts the tiles of that level from the left
 * @param width how many hashes or entries it holds
 */
public record TileId(int level, long index, int width) {
  /** The level of entry bundles. */
  public static final int ENTRIES = -1;

  static final int HEIGHT = 8;
  static final int FULL = 1 << HEIGHT;
  static final int LEVELS = Long.SIZE / HEIGHT;

  private static final Pattern PATH =
      Pattern.compile("tile/(entries|[0-7])/((?:x\\d{3}/){0,5}\\d{3})(?:\\.p/(\\d{1,3}))?");

  /** Reverses {@link #path}. */
  public static TileId parse(String path) {
    Matcher parts = PATH.matcher(path);
    if (parts.matches()) {
      TileId id =
          new TileId(
              parts.group(1).equals("entries") ? ENTRIES : Integer.parseInt(parts.group(1)),
              Long.parseLong(parts.group(2).replace("x", "").replace("/", "")),
              parts.group(3) == null ? FULL : Integer.parseInt(parts.group(3)));
      if (id.width > 0 && id.width <= FULL && id.path().equals(path)) {
        return id;
      }
    }
    throw new IntegrityException(path + " is not the path of a tile");
  }

  /** Returns the tile as wide as it is in a tree of {@code size} entries. */
  static TileId in(long size, int level, long index) {
    return new TileId(level, index, (int) Math.min(FULL, (size >> shift(level)) - index * FULL));
  }

  /** Returns the level's partial tile in a tree of {@code size} entries. Its width may be 0. */
  static TileId edge(long size, int level) {
    return in(size, level, (size >> shift(level)) / FULL);
  }

  /** Spells a number so that no folder holds more than a few thousand names: x001/x234/067. */
  public static String numberPath(long number) {
    StringBuilder path = new StringBuilder(threeDigits(number));
    for (long rest = number / 1000; rest > 0; rest /= 1000) {
      path.insert(0, "x" + threeDigits(rest) + "/");
    }
    return path.toString();
  }

  public String path() {
    return "tile/"
        + (level == ENTRIES ? "entries" : Integer.toString(level))
        + "/"
        + numberPath(index)
        + (width == FULL ? "" : ".p/" + width);
  }

  /** Returns the size of the smallest tree that settles this tile's bytes. */
  public long end() {
    return (index * FULL + width) << shift(level);
  }

  /** Says whether a tree of this size has the tile. Unlike {@link #end}, it cannot overflow. */
  public boolean isWithin(long size) {
    long hashes = size >> shift(level);
    return index <= hashes / FULL && index * FULL + width <= hashes;
  }

  TileId full() {
    return new TileId(level, index, FULL);
  }

  private static int shift(int level) {
    return HEIGHT * Math.max(level, 0);
  }

  private static String threeDigits(long number) {
    return Long.toString(1000 + number % 1000).substring(1);
  }
}
