package dev.lethe.store.restore;

import dev.lethe.core.subject.SubjectKey;
import dev.lethe.store.Store;
import dev.lethe.store.db.Column;
import dev.lethe.store.db.Tx;
import dev.lethe.store.keyring.KeyRow;
import dev.lethe.store.keyring.Keyring;
import dev.lethe.store.keyring.Leaves;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** Deletes the notes whose key is gone. Another history may have put another key in its place. */
final class DeadNotes {
  private static final int KEYS_PER_TRANSACTION = 1000;

  private record Row(long leaf, long entry, byte[] pseudonym) {}

  private DeadNotes() {}

  /** Runs once the keyring is restored, and before any new key is made. */
  static void remove(Store store) {
    Keyring keyring = store.keyring();
    List<Long> all =
        store.db().get(tx -> tx.list("SELECT DISTINCT leaf FROM lethe.notes", r -> r.getLong(1)));
    for (List<Long> places : Tx.slices(all, KEYS_PER_TRANSACTION)) {
      store
          .db()
          .runExclusive(
              tx -> {
                try (Leaves leaves = keyring.leaves(tx)) {
                  remove(tx, places, leaves.find(KeyRow.owners(tx, places)));
                }
              });
    }
  }

  private static void remove(Tx tx, List<Long> places, List<SubjectKey> keys) throws SQLException {
    Map<Long, byte[]> pseudonyms =
        keys.stream().collect(Collectors.toMap(SubjectKey::leaf, SubjectKey::pseudonym));
    List<Row> dead =
        tx.listAll(
            "SELECT leaf, entry, pseudonym FROM lethe.notes WHERE leaf = ANY (?::INT8[])",
            r -> new Row(r.getLong(1), r.getLong(2), r.getBytes(3)),
            places,
            Column.int8());
    dead.removeIf(note -> Arrays.equals(note.pseudonym, pseudonyms.get(note.leaf)));
    tx.updateAll(
        tx.dialect().delete("notes", "leaf, entry", "?::INT8[], ?::INT8[]"),
        dead,
        Column.int8(Row::leaf),
        Column.int8(Row::entry));
    Severed.NOTE.add(
        tx,
        dead.stream()
            .map(note -> ByteBuffer.allocate(Long.BYTES).putLong(note.entry).array())
            .toList());
  }
}
