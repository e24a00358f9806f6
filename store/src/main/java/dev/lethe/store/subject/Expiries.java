package dev.lethe.store.subject;

import dev.lethe.core.subject.Ref;
import dev.lethe.store.Policy;
import dev.lethe.store.db.Column;
import dev.lethe.store.db.Tx;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.UUID;

/** When to look for expired memories under a key. Timers ring for these; the rows outlive them. */
public final class Expiries {
  private static final long MIN_STEP_MS = 1000;
  private static final long MAX_STEP_MS = Duration.ofHours(1).toMillis();

  private Expiries() {}

  /** One look, under the key of a subject or a group. */
  public record Due(Ref ref, long atMs) {
    /**
     * Returns the look that destroys a memory with this expiry. Looks are rounded up, since each
     * replaces the key, and none becomes final before the next rotation anyway. They lie in the
     * future, so that one that is already on its way cannot take this one's row.
     */
    public static Due of(Ref ref, long expiresMs, Policy policy) {
      long stepMs =
          Math.max(MIN_STEP_MS, Math.min(MAX_STEP_MS, policy.rotationInterval().toMillis()));
      return new Due(ref, (Math.max(expiresMs, System.currentTimeMillis()) / stepMs + 1) * stepMs);
    }
  }

  public static void schedule(Tx tx, Collection<Due> looks) throws SQLException {
    tx.updateAll(
        """
        INSERT INTO lethe.expiries (due_ms, ref, id)
        SELECT * FROM unnest(?::INT8[], ?::BYTEA[], ?::UUID[])""",
        looks,
        Column.int8(Due::atMs),
        Column.bytes(due -> due.ref.bytes()),
        Column.text(due -> UUID.randomUUID()));
  }

  /** Returns the earliest looks up to a time. */
  public static Set<Due> until(Tx tx, long untilMs, int limit) throws SQLException {
    return Set.copyOf(
        tx.list(
            "SELECT DISTINCT due_ms, ref FROM lethe.expiries WHERE due_ms <= ? ORDER BY due_ms, ref LIMIT ?",
            Expiries::read,
            untilMs,
            limit));
  }

  /** Returns those of the looks that are on the schedule. */
  public static List<Due> scheduled(Tx tx, Collection<Due> looks) throws SQLException {
    return tx.listAll(
        """
        SELECT s.due_ms, s.ref FROM unnest(?::INT8[], ?::BYTEA[]) AS s (due_ms, ref)
        CROSS JOIN LATERAL (
          SELECT 1 FROM lethe.expiries e WHERE e.due_ms = s.due_ms AND e.ref = s.ref LIMIT 1) AS e""",
        Expiries::read,
        looks,
        Column.int8(Due::atMs),
        Column.bytes(due -> due.ref.bytes()));
  }

  public static void unschedule(Tx tx, Collection<Due> looks) throws SQLException {
    tx.updateAll(
        tx.dialect().delete("expiries", "due_ms, ref", "?::INT8[], ?::BYTEA[]"),
        looks,
        Column.int8(Due::atMs),
        Column.bytes(due -> due.ref.bytes()));
  }

  private static Due read(ResultSet row) throws SQLException {
    return new Due(Ref.of(row.getBytes(2)), row.getLong(1));
  }
}
