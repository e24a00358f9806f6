package dev.lethe.store.subject;

import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.db.Column;
import dev.lethe.store.db.Database;
import dev.lethe.store.db.Tx;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An erasure that waits for holds to be released.
 *
 * @param index its deferral's place in the log
 */
public record Deferral(long index, Entry.Deferred entry, @Nullable UUID ticket) {
  private static final int PAGE = 500;
  private static final String SELECT = "SELECT entry, request, ticket FROM lethe.deferrals ";

  static List<Deferral> of(Tx tx, Collection<Ref> subjects) throws SQLException {
    return tx.listAll(
        SELECT + "WHERE ref = ANY (?::BYTEA[])",
        Deferral::read,
        subjects,
        Column.bytes(Ref::bytes));
  }

  /** Visits all, oldest first, with only a page of them in memory. */
  public static void forEach(Database db, Consumer<Deferral> visitor) {
    Pages.forEach(
        db,
        (tx, from) ->
            tx.list(SELECT + "WHERE entry >= ? ORDER BY entry LIMIT ?", Deferral::read, from, PAGE),
        Deferral::index,
        page -> page.forEach(visitor));
  }

  public static boolean isWaiting(Tx tx, long index) throws SQLException {
    return tx.number("SELECT count(*) FROM lethe.deferrals WHERE entry = ?", index) > 0;
  }

  private static Deferral read(ResultSet row) throws SQLException {
    return new Deferral(
        row.getLong(1),
        (Entry.Deferred) Entries.decode(row.getBytes(2)),
        OpenErasure.ticket(row.getString(3)));
  }
}
