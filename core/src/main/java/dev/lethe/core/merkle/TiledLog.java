package dev.lethe.core.merkle;

import static dev.lethe.core.merkle.TileId.ENTRIES;
import static dev.lethe.core.merkle.TileId.FULL;
import static dev.lethe.core.merkle.TileId.HEIGHT;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.merkle.Merkle.Span;
import dev.lethe.core.note.Checkpoint;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.function.ObjLongConsumer;

/**
 * Reads a tlog-tiles log as of one checkpoint. Thread-safe, in bounded memory.
 *
 * <p>Every byte returned was checked against the checkpoint's root; whatever is missing or differs
 * throws {@link IntegrityException}. The checkpoint itself is the caller's to verify.
 */
public final class TiledLog {
  private final Checkpoint checkpoint;
  private final long size;
  private final TileReader reader;
  private final RightEdge edge;
  private final Recent<HashTile> tiles = new Recent<>(256);
  private final Recent<List<byte[]>> bundles = new Recent<>(32);

  /** Reads and checks the tree's right edge: one tile for each factor of 256 in its size. */
  public TiledLog(TileSource source, Checkpoint checkpoint) {
    this.checkpoint = checkpoint;
    size = checkpoint.size();
    reader = new TileReader(source);
    edge = reader.edge(checkpoint);
  }

  public Checkpoint checkpoint() {
    return checkpoint;
  }

  public byte[] entry(long index) {
    checkRange(index, index + 1);
    return bundle(index / FULL).get((int) (index % FULL)).clone();
  }

  public List<byte[]> inclusionProof(long index) {
    checkRange(index, index + 1);
    return hashes(Merkle.inclusionPath(index, size));
  }

  /** Returns the proof that this tree extends its first {@code oldSize} entries. */
  public List<byte[]> consistencyProof(long oldSize) {
    checkRange(0, oldSize);
    return oldSize == 0 ? List.of() : hashes(Merkle.consistencyPath(oldSize, size));
  }

  /** Checks that this log begins with the entries that {@code older} commits to. */
  public void verifyExtends(Checkpoint older) {
    if (older.size() > size) {
      throw new IntegrityException(
          "the log has " + size + " entries, fewer than the " + older.size() + " already signed");
    }
    if (older.size() > 0) {
      Merkle.verifyConsistency(
          older.size(), older.root(), size, checkpoint.root(), consistencyProof(older.size()));
    }
  }

  /** Visits the entries from {@code from} up to but not including {@code to}, with their index. */
  public void forEach(long from, long to, ObjLongConsumer<byte[]> action) {
    checkRange(from, to);
    long index = from;
    while (index < to) {
      // A scan goes round the cache, which it would only flush.
      List<byte[]> entries = readBundle(TileId.in(size, ENTRIES, index / FULL));
      do {
        action.accept(entries.get((int) (index % FULL)), index);
        index++;
      } while (index < to && index % FULL != 0);
    }
  }

  /** Checks every entry, and so every tile above it, reporting how many entries are done. */
  public void verifyAll(LongConsumer progress) {
    for (long index = 0; index * FULL < size; index++) {
      TileId id = TileId.in(size, ENTRIES, index);
      readBundle(id);
      progress.accept(id.end());
    }
  }

  /** Returns the bytes that this tree gives the tile, which must lie inside it. */
  public byte[] tileBytes(TileId id) {
    checkRange(0, id.end());
    if (id.level() != ENTRIES) {
      return tile(id.level(), id.index()).bytes(id.width());
    }
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    bundle(id.index()).subList(0, id.width()).forEach(entry -> Framing.write(entry, bytes));
    return bytes.toByteArray();
  }

  private List<byte[]> hashes(List<Span> path) {
    return path.stream().map(this::hash).toList();
  }

  private byte[] hash(Span span) {
    long length = span.to() - span.from();
    int height = Long.SIZE - 1 - Long.numberOfLeadingZeros(length);
    if (Long.bitCount(length) > 1) {
      // Only a span that reaches the end of the tree can be incomplete.
      return edge.tail(height);
    }
    int level = height / HEIGHT;
    long first = span.from() >> (level * HEIGHT);
    return tile(level, first / FULL)
        .node(height % HEIGHT, (int) (first % FULL) >> (height % HEIGHT));
  }

  private HashTile tile(int level, long index) {
    TileId id = TileId.in(size, level, index);
    if (id.width() < FULL) {
      return edge.tile(level);
    }
    return tiles.get(
        id, () -> reader.full(id, tile(level + 1, index / FULL).node(0, (int) (index % FULL))));
  }

  private List<byte[]> bundle(long index) {
    TileId id = TileId.in(size, ENTRIES, index);
    return bundles.get(id, () -> readBundle(id));
  }

  private List<byte[]> readBundle(TileId id) {
    return reader.entries(id, tile(0, id.index()));
  }

  private void checkRange(long from, long to) {
    if (from < 0 || from > to || to > size) {
      throw new IntegrityException(
          "entries " + from + " up to " + to + " are not within a log of " + size);
    }
  }
}
