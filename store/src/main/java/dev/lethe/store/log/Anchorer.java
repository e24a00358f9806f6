package dev.lethe.store.log;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.note.Checkpoint;
import dev.lethe.core.note.Signer;
import dev.lethe.store.HaltException;
import dev.lethe.store.Progress;
import dev.lethe.store.Store;
import dev.lethe.store.anchor.Anchor;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** Stores tiles, then signs and stores the checkpoint above them. */
public final class Anchorer {
  private final Store store;
  private final List<Signer> signers;
  private Optional<Anchor> latest = Optional.empty();
  private boolean stale = true;

  public Anchorer(Store store) {
    this.store = store;
    this.signers = store.backends().signers();
  }

  /** Anchors all that is committed, for callers that run without the job. */
  public static long catchUp(Store store) {
    Integrator integrator = new Integrator(store, Duration.ZERO);
    Anchorer anchorer = new Anchorer(store);
    long size = anchorer.size();
    for (var update = integrator.step(); update.isPresent(); update = integrator.step()) {
      size = anchorer.apply(update.get());
    }
    return size;
  }

  /** Returns the size of the anchored tree. */
  public long size() {
    if (stale) {
      latest = store.log().repair();
      // Someone else may have signed it. It vouches for this database only if it is of its log.
      latest.ifPresent(anchor -> LogTable.checkAgainst(store, anchor));
      record();
      stale = false;
    }
    return anchoredSize();
  }

  /** Applies an update and returns the anchored size. After a failure, pass the same one again. */
  public long apply(LogUpdate update) {
    long anchored = size();
    stale = true;
    store.log().store(update.tiles());
    Checkpoint head = update.head();
    // A predecessor that was only paused may have anchored further.
    if (head != null && head.size() > anchored) {
      try {
        latest = Optional.of(store.log().anchor(latest, head, signers));
      } catch (IntegrityException e) {
        if (store.log().latest().filter(now -> now.checkpoint().size() > anchored).isPresent()) {
          return apply(update); // Another signer anchored first.
        }
        throw HaltException.needsRestore(
            "refused to sign a tree that does not extend the anchored one: " + e.getMessage());
      }
      record();
    }
    stale = false;
    return anchoredSize();
  }

  private long anchoredSize() {
    return latest.map(anchor -> anchor.checkpoint().size()).orElse(0L);
  }

  private void record() {
    store.db().run(tx -> Progress.ANCHORED.raise(tx, anchoredSize()));
  }
}
