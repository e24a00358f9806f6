package dev.lethe.store.finality;

import dev.lethe.core.LetheException;
import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.input.InputPartition;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.Pepper;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.Head;
import dev.lethe.store.Installation;
import dev.lethe.store.Progress;
import dev.lethe.store.Store;
import dev.lethe.store.attempt.Offsets;
import dev.lethe.store.db.Tx;
import dev.lethe.store.keyring.Exports;
import dev.lethe.store.keyring.Keyring;
import dev.lethe.store.keyring.Rekeying;
import dev.lethe.store.keyring.RootNames;
import dev.lethe.store.log.LogTable;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Takes one rotation at a time from its start to a verified export. */
final class Rotator {
  private final Store store;
  private String announced = "";
  private long announcedAtNanos;
  private Exports.@Nullable Draft draft;

  Rotator(Store store) {
    this.store = store;
  }

  /** Takes the next step if it can, and returns whether it did. */
  boolean step(long anchored) {
    Rotation rotation = store.db().get(Rotation::latest).filter(r -> !r.isExported()).orElse(null);
    if (rotation == null) {
      return begin();
    }
    try {
      return switch (rotation.step()) {
        case ANNOUNCING -> announce(rotation);
        case DRAINING -> drain(rotation);
        case SHREDDING -> anchored >= rotation.logged() && shred(rotation);
        case REKEYING -> rekey(rotation);
        default -> export(rotation, anchored);
      };
    } catch (LetheException e) {
      rotation.explain(store.db(), rotation.step().waitsFor() + " (" + e.getMessage() + ")");
      throw e;
    }
  }

  private boolean begin() {
    if (!store.db().get(this::isDue)) {
      return false;
    }
    RootNames names = new RootNames(store.pepper());
    return store
        .keyring()
        .change(
            (tx, paths) -> {
              if (isDue(tx)) {
                Rotation.begin(tx, paths, names, Rotation.nextNumber(tx));
              }
              return true;
            });
  }

  private boolean isDue(Tx tx) throws SQLException {
    Head head = Head.read(tx).requireLive();
    Rotation last = Rotation.latest(tx).orElse(null);
    if (last != null && !last.isExported()) {
      return false;
    }
    if (Progress.ROTATION_WANTED.read(tx) >= Rotation.nextNumber(tx)) {
      return true;
    }
    if (last == null) {
      return head.residue() > 0;
    }
    // A clock that was set back must not hold erasures up.
    long sinceMs = Math.abs(System.currentTimeMillis() - last.startedMs());
    return head.residue() > last.covers()
        && sinceMs >= store.policy().rotationInterval().toMillis();
  }

  private boolean announce(Rotation rotation) {
    if (!announced.equals(rotation.newRoot())) {
      Installation.publishIngestKey(store);
      announced = rotation.newRoot();
      announcedAtNanos = System.nanoTime();
    }
    if (System.nanoTime() - announcedAtNanos < store.policy().ingestGrace().toNanos()) {
      return false;
    }
    String noted = Mark.format(Mark.note(store.kafka()));
    rotation.advance(
        store.db(),
        Step.DRAINING,
        tx ->
            tx.update(
                "UPDATE lethe.rotations SET noted = ? WHERE number = ?", noted, rotation.number()));
    return true;
  }

  private boolean drain(Rotation rotation) {
    Map<InputPartition, Offsets.Cursor> cursors = store.db().get(Offsets::read);
    for (Mark mark : Mark.standing(Mark.parse(rotation.noted()), store.kafka().layout())) {
      Offsets.Cursor at = cursors.get(mark.end().partition());
      if (at == null || !at.topicId().equals(mark.topicId()) || at.next() < mark.end().offset()) {
        return false;
      }
    }
    // Once this entry is anchored, the log names every record that the old keys could open. A
    // restore can then say exactly which of them it cannot bring back.
    Pepper pepper = store.pepper();
    Entry entry = new Entry.Rotated(rotation.number(), rotation.newRoot(), Entries.now());
    rotation.advance(
        store.db(),
        Step.SHREDDING,
        tx ->
            tx.update(
                "UPDATE lethe.rotations SET logged = ? WHERE number = ?",
                LogTable.append(tx, pepper, entry),
                rotation.number()));
    return true;
  }

  private boolean shred(Rotation rotation) {
    rotation.advance(
        store.db(),
        Step.REKEYING,
        tx -> {
          Keyring.shredBelow(tx, List.of(new Owner(Ref.NOBODY, rotation.ingestKey())));
          Rekeying.cutOff(tx, rotation.number());
        });
    return true;
  }

  private boolean rekey(Rotation rotation) {
    Rekeying.run(
        store,
        rotation.number(),
        rotation.newRoot(),
        rotation::isCurrent,
        tx -> rotation.moveTo(tx, Step.EXPORTING));
    return true;
  }

  private boolean export(Rotation rotation, long anchored) {
    if (draft == null || !draft.manifest().root().equals(rotation.newRoot())) {
      draft = Exports.draft(store, rotation.newRoot());
    }
    if (anchored < draft.logSize()) {
      return false;
    }
    Exports.publish(store, draft.manifest());
    Exports.verify(store, rotation.number(), rotation.newRoot());
    rotation.advance(store.db(), Step.DESTROYING, tx -> Rekeying.forget(tx, rotation.number()));
    return true;
  }
}
