package dev.lethe.store.commit;

import dev.lethe.store.db.Column;
import dev.lethe.store.db.Database;
import dev.lethe.store.db.Tx;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * Deletes what nobody can read any more: batches that can never be published, ciphertext whose key
 * is gone, and replaced versions. No promise rests on it; it only frees space.
 */
public final class Sweeper {
  private static final int ROWS_PER_TRANSACTION = 2000;
  private static final int LEAVES_PER_PASS = 500;

  private final Database db;

  public Sweeper(Database db) {
    this.db = db;
  }

  /** Does a bounded amount of work, and returns whether there was any. */
  public boolean step() {
    boolean abandoned = db.get(Sweeper::abandoned);
    boolean shredded = db.get(Sweeper::shredded);
    boolean replaced = replaced();
    return abandoned || shredded || replaced;
  }

  private static boolean abandoned(Tx tx) throws SQLException {
    Optional<UUID> id =
        tx.first(
            "SELECT s.id FROM lethe.staged s, lethe.head h WHERE s.fence < h.fence LIMIT 1",
            row -> row.getObject(1, UUID.class));
    if (id.isEmpty()) {
      return false;
    }
    tx.update(
        """
        DELETE FROM lethe.memories m USING lethe.staged s
        WHERE s.id = ? AND m.leaf = ANY (s.leaves) AND m.fence = s.fence AND m.batch = s.batch""",
        id.get());
    tx.update(
        "DELETE FROM lethe.bundles b USING lethe.staged s WHERE s.id = ? AND b.id = ANY (s.bundles::UUID[])",
        id.get());
    tx.update("DELETE FROM lethe.replaced WHERE id = ?", id.get());
    tx.update("DELETE FROM lethe.staged WHERE id = ?", id.get());
    return true;
  }

  private static boolean shredded(Tx tx) throws SQLException {
    record Work(UUID id, List<Long> leaves) {}
    Work work =
        tx.first(
                "SELECT id, leaves FROM lethe.shredded LIMIT 1",
                row -> new Work(row.getObject(1, UUID.class), Tx.longs(row, 2)))
            .orElse(null);
    if (work == null) {
      return false;
    }
    int cut = Math.min(LEAVES_PER_PASS, work.leaves().size());
    int deleted =
        tx.update(
            """
            DELETE FROM lethe.memories WHERE (leaf, fence, batch, serial, digest) IN (
              SELECT leaf, fence, batch, serial, digest FROM lethe.memories
              WHERE leaf = ANY (?::INT8[]) LIMIT ?)""",
            Column.int8().of(work.leaves().subList(0, cut)),
            ROWS_PER_TRANSACTION);
    if (deleted == ROWS_PER_TRANSACTION) {
      return true;
    }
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
    record Version(long leaf, long fence, long batch, long serial) {}
    Optional<UUID> id =
        db.get(
            tx ->
                tx.first(
                    """
            SELECT r.id FROM lethe.replaced r
            JOIN lethe.attempts a ON a.fence = r.fence AND r.batch < a.published LIMIT 1""",
                    row -> row.getObject(1, UUID.class)));
    if (id.isEmpty()) {
      return false;
    }
    List<Version> old =
        db.get(
            tx ->
                tx.list(
                    """
            SELECT leaf, fence, batch, serial FROM (
              SELECT m.leaf, m.fence, m.batch, m.serial, row_number() OVER (
                PARTITION BY m.leaf, m.digest
                ORDER BY m.time_ms DESC, m.fence DESC, m.serial DESC) AS age
              FROM lethe.replaced r JOIN lethe.memories m ON m.leaf = ANY (r.leaves)
              JOIN lethe.attempts a ON a.fence = m.fence AND m.batch < a.published
              WHERE r.id = ?) AS versions
            WHERE age > 1""",
                    row ->
                        new Version(row.getLong(1), row.getLong(2), row.getLong(3), row.getLong(4)),
                    id.get()));
    for (List<Version> slice : Tx.slices(old, ROWS_PER_TRANSACTION)) {
      db.run(
          tx ->
              tx.updateAll(
                  """
          DELETE FROM lethe.memories m
          USING unnest(?::INT8[], ?::INT8[], ?::INT8[], ?::INT8[]) AS v (leaf, fence, batch, serial)
          WHERE m.leaf = v.leaf AND m.fence = v.fence AND m.batch = v.batch AND m.serial = v.serial""",
                  slice,
                  Column.int8(Version::leaf),
                  Column.int8(Version::fence),
                  Column.int8(Version::batch),
                  Column.int8(Version::serial)));
    }
    db.run(tx -> tx.update("DELETE FROM lethe.replaced WHERE id = ?", id.get()));
    return true;
  }
}
