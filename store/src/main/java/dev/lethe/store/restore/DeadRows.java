package dev.lethe.store.restore;

import dev.lethe.core.crypto.Primitives;
import dev.lethe.core.subject.MemoryRow;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.Ref;
import dev.lethe.core.subject.SubjectKey;
import dev.lethe.store.Store;
import dev.lethe.store.db.Tx;
import dev.lethe.store.keyring.Kept;
import dev.lethe.store.keyring.KeyRow;
import dev.lethe.store.keyring.Keyring;
import dev.lethe.store.keyring.Leaves;
import dev.lethe.store.keyring.Tombstone;
import dev.lethe.store.subject.Rows;
import dev.lethe.store.subject.Ties;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/**
 * Deletes the rows of a backup that the exported keys do not open.
 *
 * <p>Most were destroyed on purpose after the backup. But if an older backup was restored in the
 * meantime, a key that was replaced then inherited only what that one had. The rows that it missed
 * are {@link Severed}, and count as writes that the backup lacks. So do those that a forget in that
 * history may have meant and could not name.
 */
final class DeadRows {
  private static final int KEYS_PER_TRANSACTION = 20;

  private final Set<Abandoned> abandoned;
  private final Set<Ref> forgetful;

  private DeadRows(Tx tx, Histories histories) throws SQLException {
    this.abandoned = histories.abandoned();
    this.forgetful = new HashSet<>(histories.forgetful());
    forgetful.addAll(new Ties(tx).of(histories.forgetful(), Ties.Kind.GROUP));
  }

  /** Runs once the keyring is restored. */
  static void remove(Store store, Histories histories) {
    Keyring keyring = store.keyring();
    DeadRows rows = store.db().get(tx -> new DeadRows(tx, histories));
    for (List<Owner> owners : Tx.slices(store.db().get(rows::suspects), KEYS_PER_TRANSACTION)) {
      store
          .db()
          .runExclusive(
              tx -> {
                try (Leaves leaves = keyring.leaves(tx)) {
                  rows.remove(tx, leaves.find(owners));
                }
              });
    }
  }

  /** Notes the keys that an export lacks, and their rows, before both are deleted. */
  static void dropping(Tx tx, List<KeyRow> keys) throws SQLException {
    List<byte[]> rows = new ArrayList<>();
    Rows.forEachIn(
        tx,
        keys.stream().map(KeyRow::id).toList(),
        row -> rows.add(Primitives.sha256(row.ciphertext())));
    Severed.ROW.add(tx, rows);

    List<Owner> owners = keys.stream().map(KeyRow::owner).filter(Objects::nonNull).toList();
    Map<Ref, Tombstone> tombstones = Tombstone.read(tx, owners.stream().map(Owner::ref).toList());
    Severed.KEY.add(
        tx,
        owners.stream()
            .filter(owner -> owner.ref().isPerson())
            .filter(o -> o.generation() >= Tombstone.lifecycle(tombstones, o.ref()).generation())
            .map(owner -> owner.ref().bytes())
            .toList());
  }

  private List<Owner> suspects(Tx tx) throws SQLException {
    Set<Long> leaves = new HashSet<>(Kept.leaves(tx));
    for (Abandoned batches : abandoned) {
      leaves.addAll(
          tx.list(
              "SELECT DISTINCT leaf FROM lethe.memories WHERE (fence, batch) >= (?, ?) AND fence < ?",
              row -> row.getLong(1),
              batches.fromFence(),
              batches.fromBatch(),
              batches.untilFence()));
    }
    return KeyRow.owners(tx, leaves);
  }

  private void remove(Tx tx, List<SubjectKey> keys) throws SQLException {
    Set<Long> matchable = matchable(tx, keys);
    List<MemoryRow> dead = new ArrayList<>();
    List<byte[]> severed = new ArrayList<>();
    Rows.forEach(
        tx,
        keys,
        (key, row) -> {
          boolean blind = isAbandoned(row) && !matchable.contains(key.leaf());
          if (key.read(row).map(memory -> blind && memory.id() != null).orElse(true)) {
            dead.add(row.withoutCiphertext());
            if (isAbandoned(row)) {
              severed.add(Primitives.sha256(row.ciphertext()));
            }
          }
        });
    Rows.delete(tx, dead);
    Severed.ROW.add(tx, severed);
  }

  /**
   * Returns the leaves in which every forget finds its memory. A forget names it by a digest under
   * the person's key, which was this one if its history had any of the key's rows. It names a group
   * only if its history had that very memory.
   */
  private Set<Long> matchable(Tx tx, List<SubjectKey> keys) throws SQLException {
    Set<Long> matchable = new HashSet<>();
    List<Long> inDoubt = new ArrayList<>();
    for (SubjectKey key : keys) {
      if (!forgetful.contains(key.owner().ref())) {
        matchable.add(key.leaf());
      } else if (key.owner().ref().isPerson()) {
        inDoubt.add(key.leaf());
      }
    }
    Rows.forEachIn(
        tx,
        inDoubt,
        row -> {
          if (!isAbandoned(row)) {
            matchable.add(row.leaf());
          }
        });
    return matchable;
  }

  private boolean isAbandoned(MemoryRow row) {
    return abandoned.stream().anyMatch(batches -> batches.contains(row.fence(), row.batch()));
  }
}
