package dev.lethe.store.log;

import dev.lethe.core.merkle.Tile;
import dev.lethe.core.merkle.TreeBuilder;
import dev.lethe.core.note.Checkpoint;
import dev.lethe.core.subject.Pepper;
import dev.lethe.store.Progress;
import dev.lethe.store.Store;
import dev.lethe.store.anchor.Anchor;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Appends committed entries to the Merkle tree, and decides when to have it signed. */
public final class Integrator {
  private static final int BUNDLES_PER_STEP = 32;

  /** Past this many unsigned entries, the tree is signed without waiting for the interval. */
  private static final long MAX_UNSIGNED = 200_000;

  /** Bounds the tiles that wait in memory while the bucket is down. */
  private static final long MAX_LEAD = 3 * MAX_UNSIGNED;

  private final Store store;
  private final Duration interval;
  private final TreeBuilder tree;
  private LogTable.@Nullable Row last;
  private long headSize;
  private long headAtNanos = System.nanoTime();
  private boolean atBoundary = true;
  private boolean urgent;

  /**
   * Starts from the last anchored tree, after checking that the database agrees with it.
   *
   * @param interval how long entries that nobody waits for may stay unsigned
   */
  public Integrator(Store store, Duration interval) {
    this.interval = interval;
    this.store = store;
    Optional<Anchor> anchor = store.log().latest();
    anchor.ifPresent(present -> LogTable.checkAgainst(store, present));
    tree = anchor.map(store.log()::read).map(TreeBuilder::resume).orElseGet(TreeBuilder::empty);
    headSize = tree.size();
  }

  /** Returns nothing when there is nothing to do now. */
  public Optional<LogUpdate> step() {
    List<LogTable.Row> rows = nextRows();
    List<Tile> tiles = new ArrayList<>();
    for (LogTable.Row row : rows) {
      row.entries().forEach(entry -> tree.append(entry, tiles::add));
      last = row;
      atBoundary = row.closes();
      urgent |= row.urgent();
    }
    if (!isTimeToSign()) {
      return rows.isEmpty() ? Optional.empty() : Optional.of(new LogUpdate(tiles, null));
    }
    tiles.addAll(tree.partialTiles());
    headSize = tree.size();
    headAtNanos = System.nanoTime();
    urgent = false;
    Checkpoint head = new Checkpoint(store.policy().origin(), tree.size(), tree.root());
    return Optional.of(new LogUpdate(tiles, head));
  }

  private List<LogTable.Row> nextRows() {
    Pepper pepper = store.pepper();
    List<LogTable.Row> rows =
        store
            .db()
            .get(
                tx -> {
                  // After a rewind, the rows that follow would be those of another history.
                  if (last != null) {
                    LogTable.checkStillHolds(tx, last);
                  }
                  long anchored = Progress.ANCHORED.read(tx);
                  boolean tooFarAhead = headSize > anchored && tree.size() - anchored > MAX_LEAD;
                  return tooFarAhead
                      ? List.of()
                      : LogTable.read(tx, pepper, tree.size(), BUNDLES_PER_STEP);
                });
    // Stop where a transaction ends, if one does, since only there can the tree be signed.
    for (int end = rows.size(); end > 0; end--) {
      if (rows.get(end - 1).closes()) {
        return rows.subList(0, end);
      }
    }
    return rows;
  }

  private boolean isTimeToSign() {
    long unsigned = tree.size() - headSize;
    return atBoundary
        && unsigned > 0
        && (urgent
            || unsigned >= MAX_UNSIGNED
            || System.nanoTime() - headAtNanos >= interval.toNanos());
  }
}
