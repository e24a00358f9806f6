package dev.lethe.store.anchor;

import dev.lethe.core.crypto.Primitives;
import dev.lethe.core.merkle.Tile;
import dev.lethe.core.merkle.TileId;
import dev.lethe.core.merkle.TileSource;
import dev.lethe.core.merkle.TiledLog;
import dev.lethe.store.objects.ObjectStore;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.NoSuchElementException;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * A log's tiles in a store.
 *
 * <p>A tile whose path already shows other bytes is set aside as a <em>rival</em>, and moves to the
 * path only once a signed checkpoint covers it. Since nothing but signed bytes ever overwrites a
 * path, a writer that wakes from a pause cannot change a signed tile, however stale its view.
 */
final class StoredTiles implements TileSource {
  private static final String RIVALS = "rivals/";

  private final ObjectStore store;

  StoredTiles(ObjectStore store) {
    this.store = store;
  }

  void setAside(List<Tile> rivals) {
    store.putAll(rivals.stream().map(tile -> new Tile(rivalName(tile), tile.bytes())).toList());
  }

  /** Puts the signed bytes at each contested path that the log covers beyond {@code oldSize}. */
  void settle(long oldSize, TiledLog signed) {
    store.list(RIVALS, folder(oldSize + 1)).stream()
        .map(name -> name.substring(folder(0).length(), name.lastIndexOf('/')))
        .distinct()
        .map(TileId::parse)
        .filter(id -> id.end() <= signed.checkpoint().size())
        .forEach(id -> show(id.path(), signed.tileBytes(id)));
  }

  /** One request, unless the path's current version turns out to be missing or wrong. */
  @Override
  public Iterable<byte[]> candidates(String path) {
    List<Supplier<Stream<byte[]>>> places =
        List.of(
            () -> store.current(path, Tile.MAX_BYTES).stream(),
            () -> versions(path),
            () -> store.list(rivalPrefix(path)).stream().flatMap(this::versions));
    return () ->
        new Iterator<>() {
          private final Iterator<Supplier<Stream<byte[]>>> rest = places.iterator();
          private Iterator<byte[]> place = rest.next().get().iterator();

          @Override
          public boolean hasNext() {
            while (!place.hasNext() && rest.hasNext()) {
              place = rest.next().get().iterator();
            }
            return place.hasNext();
          }

          @Override
          public byte[] next() {
            if (!hasNext()) {
              throw new NoSuchElementException();
            }
            return place.next();
          }
        };
  }

  private void show(String path, byte[] bytes) {
    if (!store.shows(path, bytes)) {
      store.put(path, bytes);
    }
  }

  private Stream<byte[]> versions(String name) {
    return store.versions(name).stream().map(id -> store.get(name, id, Tile.MAX_BYTES));
  }

  private static String rivalName(Tile tile) {
    return rivalPrefix(tile.path()) + HexFormat.of().formatHex(Primitives.sha256(tile.bytes()));
  }

  private static String rivalPrefix(String path) {
    return folder(TileId.parse(path).end()) + path + "/";
  }

  /** Sorts rivals by the tree size that settles them, so that a listing can skip the old ones. */
  private static String folder(long end) {
    return String.format(Locale.ROOT, "%s%013d/%06d/", RIVALS, end / 1_000_000, end % 1_000_000);
  }
}
