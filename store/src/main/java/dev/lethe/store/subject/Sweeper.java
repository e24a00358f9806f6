package dev.lethe.store.subject;

import dev.lethe.core.subject.MemoryRow;
import dev.lethe.store.Head;
import dev.lethe.store.attempt.Notices;
import dev.lethe.store.db.Column;
import dev.lethe.store.db.Database;
import dev.lethe.store.db.Tx;
import dev.lethe.store.keyring.Kept;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * Deletes what nobody can read any more: batches that can never be published, ciphertext whose key
 * is gone, and replaced versions. No promise rests on it; it only frees space.
 */
public final class Sweeper {
  private static final int ROWS_PER_TRANSACTION = 2000;
  private static final int LEAVES_PER_PASS = 500;
  private static final Duration NOTICE_LIFE = Duration.ofMinutes(10);

  /** A queued piece of work. */
  private record Work(UUID id, List<Long> leaves) {
    static Optional<Work> first(Tx tx, String sql) throws SQLException {
      return tx.first(sql, row -> new Work(row.getObject(1, UUID.class), Tx.longs(row, 2)));
    }
  }

  /** Names one row of the memories. */
  private record Version(long leaf, long fence, long batch, long serial) {
    static Version read(ResultSet row) throws SQLException {
      return new Version(row.getLong(1), row.getLong(2), row.getLong(3), row.getLong(4));
    }
  }

  private final Database db;
  private long sampledSize;
  private long sampledAtNanos = System.nanoTime();

  public Sweeper(Database db) {
    this.db = db;
  }

  /** Does a bounded amount of work, and returns whether there was any. */
  public boolean step() {
    if (System.nanoTime() - sampledAtNanos > NOTICE_LIFE.toNanos()) {
      db.run(tx -> Notices.prune(tx, sampledSize));
      sampledSize = db.get(Head::read).logSize();
      sampledAtNanos = System.nanoTime();
    }
    boolean abandoned = db.get(Sweeper::abandoned);
    boolean shredded = db.get(Sweeper::shredded);
    boolean replaced = replaced();
    return abandoned || shredded || replaced;
  }

  /** Has the sweeper look for replaced versions under these keys, once the batch is published. */
  public static void queueReplaced(Tx tx, UUID id, long fence, long batch, Set<Long> leaves)
      throws SQLException {
    if (!leaves.isEmpty()) {
      tx.update(
          "INSERT INTO lethe.replaced (id, fence, batch, leaves) VALUES (?, ?, ?, ?)",
          id,
          fence,
          batch,
          Column.int8().of(leaves));
    }
  }

  private static boolean abandoned(Tx tx) throws SQLException {
    record Staged(UUID id, long fence, long batch, List<Long> leaves, Object bundles) {}
    Staged chunk =
        tx.first(
                "SELECT id, fence, batch, leaves, bundles FROM lethe.staged WHERE fence < ? LIMIT 1",
                r ->
                    new Staged(
                        r.getObject(1, UUID.class),
                        r.getLong(2),
                        r.getLong(3),
                        Tx.longs(r, 4),
                        r.getArray(5).getArray()),
                Head.read(tx).fence())
            .orElse(null);
    if (chunk == null) {
      return false;
    }
    tx.update(
        "DELETE FROM lethe.memories WHERE leaf = ANY (?::INT8[]) AND fence = ? AND batch = ?",
        Column.int8().of(chunk.leaves()),
        chunk.fence(),
        chunk.batch());
    tx.first("SELECT lethe.delete_unlogged(?::UUID[])", row -> true, chunk.bundles());
    tx.update("DELETE FROM lethe.replaced WHERE id = ?", chunk.id());
    tx.update("DELETE FROM lethe.staged WHERE id = ?", chunk.id());
    return true;
  }

  private static boolean shredded(Tx tx) throws SQLException {
    Work work = Work.first(tx, "SELECT id, leaves FROM lethe.shredded LIMIT 1").orElse(null);
    if (work == null) {
      return false;
    }
    int cut = Math.min(LEAVES_PER_PASS, work.leaves().size());
    Object leaves = Column.int8().of(work.leaves().subList(0, cut));
    Version bound =
        tx.first(
                """
                SELECT leaf, fence, batch, serial FROM lethe.memories WHERE leaf = ANY (?::INT8[])
                ORDER BY leaf, fence, batch, serial LIMIT 1 OFFSET ?""",
                Version::read,
                leaves,
                ROWS_PER_TRANSACTION)
            .orElse(null);
    if (bound != null) {
      tx.update(
          """
          DELETE FROM lethe.memories
          WHERE leaf = ANY (?::INT8[]) AND (leaf, fence, batch, serial) <= (?, ?, ?, ?)""",
          leaves,
          bound.leaf(),
          bound.fence(),
          bound.batch(),
          bound.serial());
      return true;
    }
    tx.update("DELETE FROM lethe.memories WHERE leaf = ANY (?::INT8[])", leaves);
    tx.update("DELETE FROM lethe.notes WHERE leaf = ANY (?::INT8[])", leaves);
    Kept.delete(tx, work.leaves().subList(0, cut));
    List<Long> rest = work.leaves().subList(cut, work.leaves().size());
    if (rest.isEmpty()) {
      tx.update("DELETE FROM lethe.shredded WHERE id = ?", work.id());
    } else {
      tx.update(
          "UPDATE lethe.shredded SET leaves = ? WHERE id = ?", Column.int8().of(rest), work.id());
    }
    return true;
  }

  private boolean replaced() {
    String due = "SELECT id, leaves FROM lethe.replaced m WHERE " + Rows.PUBLISHED + " LIMIT 1";
    Work work = db.get(tx -> Work.first(tx, due)).orElse(null);
    if (work == null) {
      return false;
    }
    List<MemoryRow> old = db.get(tx -> Rows.replaced(tx, work.leaves()));
    for (List<MemoryRow> slice : Tx.slices(old, ROWS_PER_TRANSACTION)) {
      db.run(tx -> Rows.delete(tx, slice));
    }
    db.run(tx -> tx.update("DELETE FROM lethe.replaced WHERE id = ?", work.id()));
    return true;
  }
}
