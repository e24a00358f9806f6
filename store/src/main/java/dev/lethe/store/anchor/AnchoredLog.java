package dev.lethe.store.anchor;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.merkle.Tile;
import dev.lethe.core.merkle.TileId;
import dev.lethe.core.merkle.TiledLog;
import dev.lethe.core.note.Checkpoint;
import dev.lethe.core.note.Signer;
import dev.lethe.core.note.VerifierKey;
import dev.lethe.store.objects.ObjectStore;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The signed log in an object store, laid out as a plain tlog-tiles log. Thread-safe, and safe
 * beside other writers.
 *
 * <p>A writer calls {@link #repair} at start, then {@link #store} with each full tile and the
 * partial ones, then {@link #anchor}. The numbered history is the truth; {@code checkpoint} is a
 * copy of its last item for other tools. The store stays the caller's to close.
 */
public final class AnchoredLog {
  private final ObjectStore store;
  private final History history;
  private final StoredTiles tiles;
  private volatile @Nullable TiledLog lastRead;
  private volatile @Nullable Anchor lastPublished;

  public AnchoredLog(ObjectStore store, String origin, List<VerifierKey> trusted) {
    this.store = store;
    history = new History(store, origin, trusted);
    tiles = new StoredTiles(store);
  }

  /**
   * Returns the newest anchor, or nothing if the log is new.
   *
   * @throws IntegrityException if no trusted key verifies it, or the history was cut short
   */
  public Optional<Anchor> latest() {
    // Read before the history, so that it can be ahead only if part of the history is gone.
    Optional<String> published = published();
    Optional<Anchor> last = history.last();
    if (published.isPresent() && (last.isEmpty() || isAhead(published.get(), last.get()))) {
      throw new IntegrityException(
          store + " has a checkpoint that its history lacks: it is damaged, or not Lethe's log");
    }
    return last;
  }

  /** Returns a reader of the log as of this anchor. Calls for the same anchor share one cache. */
  public TiledLog read(Anchor anchor) {
    return read(anchor.checkpoint());
  }

  /**
   * Stores tiles ahead of their checkpoint. Storing one again is harmless.
   *
   * @throws IntegrityException if a tile differs from what is already signed
   */
  public void store(List<Tile> newTiles) {
    List<Tile> rivals = store.createAll(newTiles);
    if (!rivals.isEmpty()) {
      latest().map(this::read).ifPresent(signed -> rivals.forEach(r -> checkAgainst(signed, r)));
      tiles.setAside(rivals);
    }
  }

  /**
   * Signs and publishes {@code next}, whose tiles must be stored. After a failure with an unknown
   * outcome, the same call can be made again.
   *
   * @param previous the newest anchor, as far as the caller knows
   * @throws IntegrityException if {@code next} does not extend {@code previous}, or another signer
   *     has anchored something else after it
   */
  public Anchor anchor(Optional<Anchor> previous, Checkpoint next, List<? extends Signer> signers) {
    // The stored anchor decides, not the caller's copy of it.
    Optional<Anchor> last = previous.map(anchor -> history.load(anchor.sequence()));
    // Whoever made it may have died before settling its tiles.
    last.filter(anchor -> !anchor.equals(lastPublished)).ifPresent(this::settle);
    TiledLog log = read(next);
    last.map(Anchor::checkpoint).ifPresent(log::verifyExtends);
    long sequence = last.map(anchor -> anchor.sequence() + 1).orElse(0L);
    long oldSize = last.map(anchor -> anchor.checkpoint().size()).orElse(0L);
    if (next.size() > 0) {
      // Fails unless the last bundle is stored too.
      log.entry(next.size() - 1);
    }
    Anchor anchor = history.claim(sequence, oldSize, next, signers);
    if (!anchor.checkpoint().equals(next)) {
      throw new IntegrityException(
          "another signer has already made anchor " + sequence + " in " + store);
    }
    tiles.settle(oldSize, log);
    publish(anchor);
    return anchor;
  }

  /** Finishes an anchor that a crash interrupted, and returns the newest one. */
  public Optional<Anchor> repair() {
    Optional<Anchor> latest = latest();
    if (latest.isPresent()) {
      settle(latest.get());
      if (!published().equals(latest.map(Anchor::note))) {
        publish(latest.get());
      }
    }
    return latest;
  }

  private void settle(Anchor anchor) {
    tiles.settle(history.sizeBefore(anchor), read(anchor));
  }

  private void publish(Anchor anchor) {
    store.replace(Checkpoint.PATH, anchor.note());
    lastPublished = anchor;
    // A writer that was paused may just have covered a newer checkpoint with its own.
    if (history.exists(anchor.sequence() + 1)) {
      repair();
    }
  }

  private TiledLog read(Checkpoint checkpoint) {
    TiledLog log = lastRead;
    if (log == null || !log.checkpoint().equals(checkpoint)) {
      log = new TiledLog(tiles, checkpoint);
      lastRead = log;
    }
    return log;
  }

  private Optional<String> published() {
    return store
        .current(Checkpoint.PATH, Checkpoint.MAX_NOTE_BYTES)
        .map(bytes -> new String(bytes, UTF_8));
  }

  private boolean isAhead(String note, Anchor last) {
    try {
      return !note.equals(last.note()) && history.verify(note).size() > last.checkpoint().size();
    } catch (IntegrityException junk) {
      return false;
    }
  }

  private static void checkAgainst(TiledLog signed, Tile tile) {
    TileId id = TileId.parse(tile.path());
    if (id.end() <= signed.checkpoint().size()
        && !Arrays.equals(signed.tileBytes(id), tile.bytes())) {
      throw new IntegrityException(tile.path() + " differs from the entries already signed");
    }
  }
}
