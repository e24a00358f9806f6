package dev.lethe.store.restore;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.crypto.Primitives;
import dev.lethe.core.subject.MemoryRow;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.SubjectKey;
import dev.lethe.store.Store;
import dev.lethe.store.db.Column;
import dev.lethe.store.db.Tx;
import dev.lethe.store.keyring.Kept;
import dev.lethe.store.keyring.KeyRow;
import dev.lethe.store.keyring.Keyring;
import dev.lethe.store.keyring.Leaves;
import dev.lethe.store.subject.Rows;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * Deletes the rows of a backup that the exported keys do not open.
 *
 * <p>Most were destroyed on purpose after the backup. But if an older backup was restored in the
 * meantime, a key that was replaced then inherited only what that one had. The rows that it missed
 * are <em>severed</em>, and count as writes that the backup lacks.
 */
final class DeadRows {
  private static final int KEYS_PER_TRANSACTION = 20;

  private DeadRows() {}

  /** Runs once the keyring is restored. It notes the severed rows where a crash keeps them. */
  static void remove(Store store, List<Abandoned> abandoned) {
    Keyring keyring = store.keyring();
    for (List<Owner> owners :
        Tx.slices(store.db().get(tx -> suspects(tx, abandoned)), KEYS_PER_TRANSACTION)) {
      store
          .db()
          .runExclusive(
              tx -> {
                try (Leaves leaves = keyring.leaves(tx)) {
                  remove(tx, leaves.find(owners), abandoned);
                }
              });
    }
  }

  /** Returns the SHA-256 of each severed row's ciphertext, as its log entry has it. */
  static Set<ByteBuffer> severed(Tx tx) throws SQLException {
    return new HashSet<>(
        tx.list("SELECT sha256 FROM lethe.severed", row -> ByteBuffer.wrap(row.getBytes(1))));
  }

  /** Belongs in the transaction that reports them. */
  static void forget(Tx tx) throws SQLException {
    tx.update("DELETE FROM lethe.severed WHERE true");
  }

  private static List<Owner> suspects(Tx tx, List<Abandoned> abandoned) throws SQLException {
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
    return KeyRow.withIds(tx, leaves).stream().map(KeyRow::owner).filter(Objects::nonNull).toList();
  }

  private static void remove(Tx tx, List<SubjectKey> keys, List<Abandoned> abandoned)
      throws SQLException {
    List<MemoryRow> dead = new ArrayList<>();
    List<byte[]> severed = new ArrayList<>();
    Rows.forEach(
        tx,
        keys,
        (key, row) -> {
          try {
            key.decrypt(row);
          } catch (IntegrityException unreadable) {
            dead.add(row.withoutCiphertext());
            if (abandoned.stream().anyMatch(a -> a.contains(row.fence(), row.batch()))) {
              severed.add(Primitives.sha256(row.ciphertext()));
            }
          }
        });
    Rows.delete(tx, dead);
    tx.updateAll(
        "INSERT INTO lethe.severed (sha256) SELECT unnest(?::BYTEA[]) ON CONFLICT DO NOTHING",
        severed,
        Column.bytes(hash -> hash));
  }
}
