package dev.lethe.store.keyring;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.SubjectKey;
import dev.lethe.store.db.Column;
import dev.lethe.store.db.Tx;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;

/** What a key that replaced another has inherited, sealed under it, in numbered parts. */
public final class Kept {
  private static final byte FORMAT = 1;
  private static final int EXPORT_BYTES = 4 << 20;
  private static final String INSERT =
      "INSERT INTO lethe.kept (leaf, part, sealed) VALUES (?, ?, ?)";

  private Kept() {}

  /** Lets a key open the rows that were written under its predecessors. */
  public static void inherit(Tx tx, SubjectKey key) throws SQLException {
    if (key.epoch() > 0) {
      tx.forEach(
          "SELECT sealed FROM lethe.kept WHERE leaf = ? AND part > 0",
          row -> key.inherit(row.getBytes(1)),
          key.leaf());
    }
  }

  /** Returns the owners of all keys that replaced another. */
  public static List<Owner> owners(Tx tx) throws SQLException {
    return KeyRow.withIds(tx, leaves(tx)).stream()
        .map(KeyRow::owner)
        .filter(Objects::nonNull)
        .toList();
  }

  static List<Long> leaves(Tx tx) throws SQLException {
    return tx.list("SELECT leaf FROM lethe.kept WHERE part = 0", row -> row.getLong(1));
  }

  /** Returns the first part of each of these leaves that has any. */
  static Map<Long, byte[]> wills(Tx tx, Collection<Long> leaves) throws SQLException {
    Map<Long, byte[]> wills = new HashMap<>();
    tx.listAll(
            "SELECT leaf, sealed FROM lethe.kept WHERE leaf = ANY (?::INT8[]) AND part = 0",
            row -> Map.entry(row.getLong(1), row.getBytes(2)),
            leaves,
            Column.int8())
        .forEach(pair -> wills.put(pair.getKey(), pair.getValue()));
    return wills;
  }

  static void replace(Tx tx, long leaf, List<byte[]> parts) throws SQLException {
    delete(tx, List.of(leaf));
    for (int part = 0; part < parts.size(); part++) {
      tx.update(INSERT, leaf, part, parts.get(part));
    }
  }

  public static void delete(Tx tx, Collection<Long> leaves) throws SQLException {
    tx.updateAll("DELETE FROM lethe.kept WHERE leaf = ANY (?::INT8[])", leaves, Column.int8());
  }

  /** Hands over these leaves' parts, in order, in pieces of a few megabytes. */
  static void export(Tx tx, Collection<Long> leaves, Consumer<byte[]> pieces) throws SQLException {
    ByteArrayOutputStream piece = new ByteArrayOutputStream();
    // Not those that are shredded and unswept: after a restore, the place may be given out again.
    for (KeyRow key : KeyRow.withIds(tx, wills(tx, leaves).keySet())) {
      long leaf = key.id();
      tx.forEach(
          "SELECT part, sealed FROM lethe.kept WHERE leaf = ? ORDER BY part",
          row -> {
            if (piece.size() >= EXPORT_BYTES) {
              pieces.accept(piece.toByteArray());
              piece.reset();
            }
            byte[] sealed = row.getBytes(2);
            ByteBuffer head = ByteBuffer.allocate(1 + Long.BYTES + 2 * Integer.BYTES);
            piece.writeBytes(
                head.put(FORMAT).putLong(leaf).putInt(row.getInt(1)).putInt(sealed.length).array());
            piece.writeBytes(sealed);
          },
          leaf);
    }
    if (piece.size() > 0) {
      pieces.accept(piece.toByteArray());
    }
  }

  /** Reverses {@link #export} for one piece, whose hash a manifest has vouched for. */
  static void restore(Tx tx, byte[] piece) throws SQLException {
    for (ByteBuffer in = ByteBuffer.wrap(piece); in.hasRemaining(); ) {
      if (in.get() != FORMAT) {
        throw new IntegrityException("a keyring export has an unknown format; upgrade Lethe");
      }
      long leaf = in.getLong();
      int part = in.getInt();
      byte[] sealed = new byte[in.getInt()];
      in.get(sealed);
      tx.update("DELETE FROM lethe.kept WHERE leaf = ? AND part >= ?", leaf, part);
      tx.update(INSERT, leaf, part, sealed);
    }
  }
}
