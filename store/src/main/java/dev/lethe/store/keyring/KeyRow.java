package dev.lethe.store.keyring;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.crypto.Secret;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.db.Column;
import dev.lethe.store.db.Tx;
import dev.lethe.store.vault.Vault;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A key, wrapped under its parent and bound to its place and owner.
 *
 * @param owner null for an inner key
 * @param fence the attempt that made it, which tells apart two keys that once had the same place
 */
public record KeyRow(long id, @Nullable Owner owner, long fence, byte[] wrapped) {
  static final String COLUMNS = "k.id, k.owner, k.generation, k.fence, k.wrapped";

  /** Starts every wrapped key, so that an audit can find one in any file. It ends in a version. */
  private static final int MAGIC = 0x894C4B01;

  public static byte[] magic() {
    return ByteBuffer.allocate(Integer.BYTES).putInt(MAGIC).array();
  }

  static KeyRow wrap(long id, @Nullable Owner owner, long fence, Secret parent, Secret key) {
    return frame(id, owner, fence, parent.wrap(key, header(id, owner)));
  }

  /** Wraps the top key under a root in the vault. */
  static KeyRow top(Vault vault, String root, Secret key) {
    return frame(Tree.TOP, null, 0, vault.wrap(root, key));
  }

  /** Reads a wrapped key from where a buffer stands, if a whole one starts there. */
  public static Optional<KeyRow> parse(ByteBuffer in, long fence) {
    try {
      if (in.getInt() != MAGIC) {
        return Optional.empty();
      }
      long id = in.getLong();
      Owner owner =
          Tree.isLeaf(id)
              ? new Owner(
                  new Ref(in.getLong(), in.getLong(), in.getLong(), in.getLong()), in.getLong())
              : null;
      byte[] body = new byte[Short.toUnsignedInt(in.getShort())];
      in.get(body);
      return Optional.of(frame(id, owner, fence, body));
    } catch (BufferUnderflowException cutShort) {
      return Optional.empty();
    }
  }

  /** Opens any key but the top. */
  public Secret unwrap(Secret parent) {
    return parent.unwrap(body(), header(id, owner));
  }

  /** Opens the top key. */
  public Secret unwrap(Vault vault, String root) {
    return vault.unwrap(root, body());
  }

  /** Returns the ingest keys, and the inner keys above them and above the given places. */
  public static List<KeyRow> reaching(Tx tx, Collection<Long> ids) throws SQLException {
    List<KeyRow> rows =
        tx.list(
            "SELECT " + COLUMNS + " FROM lethe.keyring k WHERE k.owner = ?",
            KeyRow::read,
            (Object) Ref.NOBODY.bytes());
    rows.addAll(
        withIds(
            tx,
            Tree.ancestors(Stream.concat(ids.stream(), rows.stream().map(KeyRow::id)).toList())));
    return rows;
  }

  static Optional<KeyRow> readTop(Tx tx) throws SQLException {
    return withIds(tx, List.of(Tree.TOP)).stream().findFirst();
  }

  static KeyRow read(ResultSet row) throws SQLException {
    byte[] ref = row.getBytes(2);
    Owner owner = ref == null ? null : new Owner(Ref.of(ref), row.getLong(3));
    return new KeyRow(row.getLong(1), owner, row.getLong(4), row.getBytes(5));
  }

  /** Returns a leaf and the keys above it, from the top down. */
  public static List<KeyRow> pathTo(Tx tx, long leaf) throws SQLException {
    List<Long> ids = new ArrayList<>(Tree.ancestors(List.of(leaf)));
    ids.add(leaf);
    return withIds(tx, ids).stream().sorted(Comparator.comparingLong(KeyRow::id)).toList();
  }

  /** Returns these subjects' keys, of whatever generation. */
  public static List<KeyRow> heldBy(Tx tx, List<Ref> refs) throws SQLException {
    return tx.listAll(
        "SELECT " + COLUMNS + " FROM lethe.keyring k WHERE k.owner = ANY (?::BYTEA[])",
        KeyRow::read,
        refs,
        Column.bytes(Ref::bytes));
  }

  public static List<KeyRow> withIds(Tx tx, Collection<Long> ids) throws SQLException {
    return tx.listAll(
        "SELECT " + COLUMNS + " FROM lethe.keyring k WHERE k.id = ANY (?::INT8[])",
        KeyRow::read,
        ids,
        Column.int8());
  }

  /** Returns the owners of the keys in these places. */
  public static List<Owner> owners(Tx tx, Collection<Long> ids) throws SQLException {
    return withIds(tx, ids).stream().map(KeyRow::owner).filter(Objects::nonNull).toList();
  }

  static List<KeyRow> ownedBy(Tx tx, Collection<Owner> owners) throws SQLException {
    Set<Owner> wanted = new HashSet<>(owners);
    List<KeyRow> rows = heldBy(tx, owners.stream().map(Owner::ref).distinct().toList());
    rows.removeIf(row -> !wanted.contains(row.owner));
    return rows;
  }

  static List<KeyRow> childrenOf(Tx tx, Collection<Long> nodes) throws SQLException {
    return withIds(tx, nodes.stream().flatMap(node -> Tree.children(node).boxed()).toList());
  }

  static void insert(Tx tx, Collection<KeyRow> rows) throws SQLException {
    write(tx, rows, "");
  }

  /** Replaces the wrapped bytes of rows that exist. */
  static void rewrap(Tx tx, Collection<KeyRow> rows) throws SQLException {
    write(tx, rows, " ON CONFLICT (id) DO UPDATE SET wrapped = excluded.wrapped");
  }

  private static void write(Tx tx, Collection<KeyRow> rows, String onConflict) throws SQLException {
    tx.updateAll(
        """
        INSERT INTO lethe.keyring (id, owner, generation, fence, wrapped)
        SELECT * FROM unnest(?::INT8[], ?::BYTEA[], ?::INT8[], ?::INT8[], ?::BYTEA[])"""
            + onConflict,
        rows,
        Column.int8(KeyRow::id),
        Column.bytes(row -> row.owner == null ? null : row.owner.ref().bytes()),
        Column.int8(row -> row.owner == null ? 0 : row.owner.generation()),
        Column.int8(KeyRow::fence),
        Column.bytes(KeyRow::wrapped));
  }

  private byte[] body() {
    int start = header(id, owner).length + Short.BYTES;
    if (wrapped.length < start || ByteBuffer.wrap(wrapped).getInt() != MAGIC) {
      throw new IntegrityException("key " + id + " is damaged, or in a later release's format");
    }
    return Arrays.copyOfRange(wrapped, start, wrapped.length);
  }

  private static KeyRow frame(long id, @Nullable Owner owner, long fence, byte[] body) {
    byte[] header = header(id, owner);
    ByteBuffer framed = ByteBuffer.allocate(header.length + Short.BYTES + body.length);
    return new KeyRow(
        id, owner, fence, framed.put(header).putShort((short) body.length).put(body).array());
  }

  private static byte[] header(long id, @Nullable Owner owner) {
    int ownerBytes = owner == null ? 0 : Ref.BYTES + Long.BYTES;
    ByteBuffer header = ByteBuffer.allocate(Integer.BYTES + Long.BYTES + ownerBytes);
    header.putInt(MAGIC).putLong(id);
    if (owner != null) {
      header.put(owner.ref().bytes()).putLong(owner.generation());
    }
    return header.array();
  }
}
