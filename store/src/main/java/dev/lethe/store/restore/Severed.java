package dev.lethe.store.restore;

import dev.lethe.core.Wire;
import dev.lethe.store.db.Column;
import dev.lethe.store.db.Tx;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;

/**
 * What a restore has to delete and report. The transaction that deletes it notes it in a table, so
 * that a restore which crashes and runs again reports the same.
 */
enum Severed {
  /** Named by the SHA-256 of its ciphertext, as in its log entry. */
  ROW,
  /** A living person's, named by their ref. */
  KEY,
  /** Named by its log index. */
  NOTE,
  /** The entry of an erasure that took effect, named by the place of its command. */
  ERASURE;

  private final String wire = Wire.of(this);

  void add(Tx tx, Collection<byte[]> names) throws SQLException {
    tx.updateAll(
        """
        INSERT INTO lethe.severed (kind, name) SELECT ?::TEXT, unnest(?::BYTEA[])
        ON CONFLICT DO NOTHING""",
        names,
        all -> wire,
        Column.bytes(name -> name));
  }

  Set<ByteBuffer> read(Tx tx) throws SQLException {
    return new HashSet<>(
        tx.list(
            "SELECT name FROM lethe.severed WHERE kind = ?",
            row -> ByteBuffer.wrap(row.getBytes(1)),
            wire));
  }

  /** Belongs in the transaction that reports them. */
  static void forget(Tx tx) throws SQLException {
    tx.update("DELETE FROM lethe.severed WHERE true");
  }
}
