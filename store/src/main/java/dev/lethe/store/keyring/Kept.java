package dev.lethe.store.keyring;

import static java.util.Objects.requireNonNull;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.subject.SubjectKey;
import dev.lethe.store.db.Column;
import dev.lethe.store.db.Tx;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** What a key that replaced another has inherited, sealed under it, in numbered parts. */
public final class Kept {
  private static final byte FORMAT = 1;
  private static final int PIECE_BYTES = 4 << 20;

  private record Part(long leaf, int number, byte[] sealed) {}

  private Kept() {}

  /** Lets keys open the rows that were written under their predecessors. Returns them by leaf. */
  public static Map<Long, SubjectKey> inherit(Tx tx, Collection<SubjectKey> keys)
      throws SQLException {
    Map<Long, SubjectKey> byLeaf = new HashMap<>();
    keys.forEach(key -> byLeaf.put(key.leaf(), key));
    tx.forAll(
        "SELECT leaf, sealed FROM lethe.kept WHERE leaf = ANY (?::INT8[]) AND part > 0",
        row -> requireNonNull(byLeaf.get(row.getLong(1))).inherit(row.getBytes(2)),
        keys.stream().filter(key -> key.epoch() > 0).toList(),
        Column.int8(SubjectKey::leaf));
    return byLeaf;
  }

  /** Returns the places of all keys that replaced another. */
  public static List<Long> leaves(Tx tx) throws SQLException {
    return tx.list("SELECT leaf FROM lethe.kept WHERE part = 0", row -> row.getLong(1));
  }

  /** Returns the first part of each of these leaves that has any. */
  static Map<Long, byte[]> wills(Tx tx, Collection<Long> leaves) throws SQLException {
    Map<Long, byte[]> wills = new HashMap<>();
    tx.forAll(
        "SELECT leaf, sealed FROM lethe.kept WHERE leaf = ANY (?::INT8[]) AND part = 0",
        row -> wills.put(row.getLong(1), row.getBytes(2)),
        leaves,
        Column.int8());
    return wills;
  }

  static void replace(Tx tx, Map<Long, List<byte[]>> partsByLeaf) throws SQLException {
    List<Part> parts = new ArrayList<>();
    partsByLeaf.forEach(
        (leaf, all) -> {
          for (int number = 0; number < all.size(); number++) {
            parts.add(new Part(leaf, number, all.get(number)));
          }
        });
    write(tx, parts);
  }

  public static void delete(Tx tx, Collection<Long> leaves) throws SQLException {
    tx.updateAll("DELETE FROM lethe.kept WHERE leaf = ANY (?::INT8[])", leaves, Column.int8());
  }

  /** Hands over these leaves' parts, in order, in pieces of a few megabytes. */
  static void export(Tx tx, Collection<Long> leaves, Consumer<byte[]> pieces) throws SQLException {
    ByteArrayOutputStream piece = new ByteArrayOutputStream();
    // Not those that are shredded and unswept: after a restore, the place may be given out again.
    tx.forAll(
        "SELECT leaf, part, sealed FROM lethe.kept WHERE leaf = ANY (?::INT8[]) ORDER BY leaf, part",
        row -> {
          if (piece.size() >= PIECE_BYTES) {
            pieces.accept(piece.toByteArray());
            piece.reset();
          }
          byte[] sealed = row.getBytes(3);
          ByteBuffer head = ByteBuffer.allocate(1 + Long.BYTES + 2 * Integer.BYTES).put(FORMAT);
          piece.writeBytes(
              head.putLong(row.getLong(1)).putInt(row.getInt(2)).putInt(sealed.length).array());
          piece.writeBytes(sealed);
        },
        KeyRow.withIds(tx, wills(tx, leaves).keySet()),
        Column.int8(KeyRow::id));
    if (piece.size() > 0) {
      pieces.accept(piece.toByteArray());
    }
  }

  /** Reverses {@link #export} for one piece, whose hash a manifest has vouched for. */
  static void restore(Tx tx, byte[] piece) throws SQLException {
    List<Part> parts = new ArrayList<>();
    for (ByteBuffer in = ByteBuffer.wrap(piece); in.hasRemaining(); ) {
      if (in.get() != FORMAT) {
        throw new IntegrityException("a keyring export has an unknown format; upgrade Lethe");
      }
      long leaf = in.getLong();
      int part = in.getInt();
      byte[] sealed = new byte[in.getInt()];
      in.get(sealed);
      parts.add(new Part(leaf, part, sealed));
    }
    write(tx, parts);
  }

  /** A leaf's first part takes the place of all that it had. */
  private static void write(Tx tx, List<Part> parts) throws SQLException {
    delete(tx, parts.stream().filter(part -> part.number == 0).map(Part::leaf).toList());
    for (List<Part> slice : Tx.slices(parts, part -> part.sealed.length, PIECE_BYTES)) {
      // The conflict is with an earlier try that committed unseen.
      tx.updateAll(
          """
          INSERT INTO lethe.kept (leaf, part, sealed)
          SELECT * FROM unnest(?::INT8[], ?::INT8[], ?::BYTEA[]) ON CONFLICT DO NOTHING""",
          slice,
          Column.int8(Part::leaf),
          Column.int8(Part::number),
          Column.bytes(Part::sealed));
    }
  }
}
