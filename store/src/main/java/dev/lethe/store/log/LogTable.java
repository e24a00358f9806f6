package dev.lethe.store.log;

import dev.lethe.core.crypto.Primitives;
import dev.lethe.core.entry.Bundle;
import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.merkle.TiledLog;
import dev.lethe.core.subject.Pepper;
import dev.lethe.store.HaltException;
import dev.lethe.store.Head;
import dev.lethe.store.Progress;
import dev.lethe.store.Store;
import dev.lethe.store.anchor.Anchor;
import dev.lethe.store.db.Column;
import dev.lethe.store.db.Tx;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;

/**
 * The committed log in the database. Each row carries a tag that only the pepper's holder can make,
 * so nothing that was changed in the database gets signed.
 */
public final class LogTable {
  private LogTable() {}

  /** Committed entries whose tag has been checked. */
  public record Row(long first, List<byte[]> entries, boolean closes, boolean urgent, byte[] tag) {
    public long end() {
      return first + entries.size();
    }
  }

  /** Stores bundles without giving them a place in the log. */
  public static void insert(Tx tx, List<Bundle> bundles) throws SQLException {
    for (Bundle bundle : bundles) {
      tx.update(
          "INSERT INTO lethe.bundles (id, entries, results) VALUES (?, ?, ?)",
          bundle.id(),
          bundle.entries(),
          bundle.results());
    }
  }

  /** As {@link #insert}, for bundles that the same transaction goes on to {@link #link}. */
  public static List<BundleRef> stage(Tx tx, List<Bundle> bundles) throws SQLException {
    insert(tx, bundles);
    return bundles.stream().map(BundleRef::of).toList();
  }

  /** Appends entries to be anchored at once, and returns the log's new size. Needs the head. */
  public static long append(Tx tx, Pepper pepper, Bundle.Builder entries) throws SQLException {
    return link(tx, pepper, stage(tx, entries.build()), true);
  }

  /** As above, for one entry. */
  public static long append(Tx tx, Pepper pepper, Entry entry) throws SQLException {
    Bundle.Builder entries = new Bundle.Builder();
    entries.add(entry);
    return append(tx, pepper, entries);
  }

  /** Gives staged bundles the next indexes, and returns the log's new size. Needs the head. */
  public static long link(Tx tx, Pepper pepper, List<BundleRef> bundles, boolean urgent)
      throws SQLException {
    record Link(long first, BundleRef bundle, boolean closes) {}
    List<Link> links = new ArrayList<>();
    long size = Head.read(tx).logSize();
    // Whatever was committed on a log that was cut back, a restore would have to undo.
    if (size < Progress.ANCHORED.read(tx)) {
      throw HaltException.needsRestore("the database is behind the anchored log");
    }
    for (BundleRef bundle : bundles) {
      links.add(new Link(size, bundle, links.size() == bundles.size() - 1));
      size += bundle.size();
    }
    tx.updateAll(
        """
        INSERT INTO lethe.log (first_index, size, bundle, closes, urgent, tag)
        SELECT * FROM unnest(?::INT8[], ?::INT4[], ?::UUID[], ?::BOOL[], ?::BOOL[], ?::BYTEA[])""",
        links,
        Column.int8(Link::first),
        Column.int8(link -> link.bundle.size()),
        Column.text(link -> link.bundle.id()),
        Column.bool(Link::closes),
        Column.bool(link -> urgent),
        Column.bytes(link -> tag(pepper, link.first, link.bundle, link.closes, urgent)));
    tx.update("UPDATE lethe.head SET log_size = ? WHERE id = 1", size);
    return size;
  }

  /**
   * Reads up to {@code limit} bundles, from the one that starts at {@code from}.
   *
   * @throws HaltException if one was changed, moved or removed
   */
  public static List<Row> read(Tx tx, Pepper pepper, long from, int limit) throws SQLException {
    long size = Head.read(tx).logSize();
    if (size < from) {
      throw HaltException.needsRestore(
          "the database is behind the log: it has " + size + " entries of at least " + from);
    }
    List<Row> rows =
        tx.list(
            """
            SELECT l.first_index, l.size, l.bundle, l.closes, l.urgent, l.tag, b.entries
            FROM lethe.log l LEFT JOIN lethe.bundles b ON b.id = l.bundle
            WHERE l.first_index >= ? ORDER BY l.first_index LIMIT ?""",
            row -> check(pepper, row),
            from,
            limit);
    long expected = from;
    for (Row row : rows) {
      if (row.first() != expected) {
        throw tampered(expected);
      }
      expected = row.end();
    }
    if (expected > size || (rows.size() < limit && expected < size)) {
      throw tampered(expected);
    }
    return rows;
  }

  /**
   * Refuses a database whose log does not reach an anchor or does not end there as the anchor does.
   * Each transaction's last entry holds its time and attempt, so no other history has that bundle.
   */
  public static void checkAgainst(Store store, Anchor anchor) {
    long size = anchor.checkpoint().size();
    Pepper pepper = store.pepper();
    Row last =
        store
            .db()
            .get(
                tx -> {
                  long held = Head.read(tx).logSize();
                  if (held < size) {
                    throw HaltException.needsRestore(
                        "the database is behind the anchored log: it has %d of its %d entries"
                            .formatted(held, size));
                  }
                  return read(tx, pepper, bundleStart(tx, size - 1), 1).get(0);
                });
    if (last.end() != size || !matches(last, store.log().read(anchor))) {
      throw HaltException.needsRestore("the database's log differs from the anchored log");
    }
  }

  /** Refuses a database that no longer has a row which was read from it. */
  static void checkStillHolds(Tx tx, Row row) throws SQLException {
    String sql = "SELECT count(*) FROM lethe.log WHERE first_index = ? AND tag = ?";
    if (tx.number(sql, row.first(), row.tag()) == 0) {
      throw HaltException.needsRestore(
          "the database has lost or changed committed log entry " + row.first());
    }
  }

  /** Says whether the anchored log has exactly these entries at these indexes. */
  public static boolean matches(Row row, TiledLog anchored) {
    if (row.end() > anchored.checkpoint().size()) {
      return false;
    }
    for (int i = 0; i < row.entries().size(); i++) {
      if (!Arrays.equals(row.entries().get(i), anchored.entry(row.first() + i))) {
        return false;
      }
    }
    return true;
  }

  /** Returns the log's size after the last transaction that is anchored without delay. */
  public static long urgentSize(Tx tx) throws SQLException {
    return tx.number(
        "SELECT first_index + size FROM lethe.log WHERE urgent ORDER BY first_index DESC LIMIT 1");
  }

  /** Returns one committed entry, anchored or not. */
  public static Entry entry(Tx tx, Pepper pepper, long index) throws SQLException {
    Row row = read(tx, pepper, bundleStart(tx, index), 1).get(0);
    return Entries.decode(row.entries().get((int) (index - row.first())));
  }

  /** Removes everything from {@code size} on. Only a restore does this. */
  public static void truncate(Tx tx, long size) throws SQLException {
    tx.update(
        "DELETE FROM lethe.bundles WHERE id IN (SELECT bundle FROM lethe.log WHERE first_index >= ?)",
        size);
    tx.update("DELETE FROM lethe.log WHERE first_index >= ?", size);
    tx.update("UPDATE lethe.head SET log_size = ? WHERE id = 1", size);
  }

  private static long bundleStart(Tx tx, long index) throws SQLException {
    return tx.number("SELECT max(first_index) FROM lethe.log WHERE first_index <= ?", index);
  }

  private static Row check(Pepper pepper, ResultSet row) throws SQLException {
    long first = row.getLong(1);
    boolean closes = row.getBoolean(4);
    boolean urgent = row.getBoolean(5);
    byte[] entries = row.getBytes(7);
    if (entries == null) {
      throw tampered(first);
    }
    BundleRef bundle =
        new BundleRef(row.getObject(3, UUID.class), row.getInt(2), Primitives.sha256(entries));
    if (!MessageDigest.isEqual(row.getBytes(6), tag(pepper, first, bundle, closes, urgent))) {
      throw tampered(first);
    }
    return new Row(first, Bundle.unpack(entries), closes, urgent, row.getBytes(6));
  }

  private static byte[] tag(
      Pepper pepper, long first, BundleRef bundle, boolean closes, boolean urgent) {
    return pepper.authenticate(
        "log",
        ByteBuffer.allocate(Long.BYTES + Integer.BYTES + 2 + bundle.sha256().length)
            .putLong(first)
            .putInt(bundle.size())
            .put((byte) (closes ? 1 : 0))
            .put((byte) (urgent ? 1 : 0))
            .put(bundle.sha256())
            .array());
  }

  private static HaltException tampered(long index) {
    return HaltException.needsRestore("the database's log was tampered with at entry " + index);
  }
}
