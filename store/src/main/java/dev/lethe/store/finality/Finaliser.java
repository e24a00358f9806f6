package dev.lethe.store.finality;

import dev.lethe.core.LetheException;
import dev.lethe.store.Store;
import dev.lethe.store.keyring.Exports;
import dev.lethe.store.keyring.RootNames;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Makes erasures final. All its state is in the database, so it can stop anywhere and go on later.
 *
 * <p>Rotations run one at a time up to their export. What follows can take days, so those stages
 * overlap.
 */
public final class Finaliser {
  /** Waits on the vault or on Kafka's retention are polled at a tenth of their age, up to this. */
  private static final Duration MAX_POLL = Duration.ofMinutes(1);

  private final Store store;
  private final Rotator rotator;
  private final Confirmations confirmations;
  private final Set<Long> sealedOnesLogged = new HashSet<>();
  private long movedAtNanos = System.nanoTime();
  private long polledAtNanos = movedAtNanos;

  public Finaliser(Store store) {
    this.store = store;
    this.rotator = new Rotator(store);
    this.confirmations = new Confirmations(store);
  }

  /**
   * Does what can be done now, and returns whether anything moved.
   *
   * @param anchored the size of a tree that is known to be signed and stored
   */
  public boolean step(long anchored) {
    // First, so that a rotation that keeps failing does not hold up those before it.
    boolean moved = isTimeToPoll() && finishExported();
    moved |= confirmations.step(anchored);
    moved |= rotator.step(anchored);
    if (moved) {
      movedAtNanos = System.nanoTime();
    }
    return moved;
  }

  private boolean isTimeToPoll() {
    long now = System.nanoTime();
    if (now - polledAtNanos < Math.min((now - movedAtNanos) / 10, MAX_POLL.toNanos())) {
      return false;
    }
    polledAtNanos = now;
    return true;
  }

  private boolean finishExported() {
    List<Rotation> open = store.db().get(Rotation::open);
    boolean moved = destroyRoots(open.stream().filter(r -> r.step() == Step.DESTROYING).toList());
    for (Rotation rotation : open) {
      if (rotation.step() == Step.FINALISING) {
        moved |= finalise(rotation);
      }
    }
    return moved;
  }

  private boolean destroyRoots(List<Rotation> waiting) {
    if (waiting.isEmpty()) {
      return false;
    }
    Rotation newest = waiting.get(waiting.size() - 1);
    // A root is destroyed on the word of the authenticated export, never on the database's alone.
    if (Exports.read(store, newest.number())
        .filter(m -> m.root().equals(newest.newRoot()))
        .isEmpty()) {
      throw new LetheException("keyring export " + newest.number() + " has gone missing");
    }
    Set<String> doomed = new TreeSet<>(new RootNames(store.pepper()).in(store.vault()));
    waiting.forEach(rotation -> doomed.add(rotation.oldRoot()));
    doomed.removeIf(root -> !Reaper.precedes(root, newest.newRoot()));
    Map<String, String> remaining = Reaper.reap(store.vault(), doomed);
    boolean moved = false;
    for (Rotation rotation : waiting) {
      Optional<String> reason =
          remaining.entrySet().stream()
              .filter(root -> Reaper.precedes(root.getKey(), rotation.newRoot()))
              .max(Comparator.comparingLong(root -> RootNames.number(root.getKey())))
              .map(Map.Entry::getValue);
      if (reason.isPresent()) {
        rotation.explain(store.db(), reason.get());
      } else {
        rotation.advance(store.db(), Step.FINALISING, tx -> {});
        moved = true;
      }
    }
    return moved;
  }

  private boolean finalise(Rotation rotation) {
    Optional<String> clearServed =
        ClearInput.stopServing(store, ClearInput.below(store, Mark.parse(rotation.noted())));
    if (clearServed.isEmpty() || !sealedOnesLogged.contains(rotation.number())) {
      if (Finals.log(
          store,
          rotation.covers(),
          rotation.number(),
          rotation.oldRoot(),
          clearServed.isPresent())) {
        rotation.advance(store.db(), Step.FINISHED, tx -> {});
        sealedOnesLogged.remove(rotation.number());
        return true;
      }
      sealedOnesLogged.add(rotation.number());
    }
    clearServed.ifPresent(reason -> rotation.explain(store.db(), reason));
    return false;
  }
}
