package dev.lethe.store.subject;

import dev.lethe.core.command.Result;
import dev.lethe.core.command.Stage;
import dev.lethe.core.command.Topics;
import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.entry.Scope;
import dev.lethe.core.input.Place;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.db.Column;
import dev.lethe.store.db.Database;
import dev.lethe.store.db.Tx;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * An erasure that is not final, with what is needed to report its later stages.
 *
 * @param refs the subject and their aliases
 * @param ready the log index that a rotation has to cover: its own, or the other stores'
 *     confirmation; the greatest number while that is awaited
 * @param stores what they confirmed
 */
public record OpenErasure(
    long entry,
    List<Ref> refs,
    Scope scope,
    long receivedAtMs,
    long shreddedAtMs,
    long memories,
    Place place,
    @Nullable UUID ticket,
    long ready,
    List<Entry.Copy> stores) {
  private static final int PAGE = 2000;
  private static final String INSERT =
      """
      INSERT INTO lethe.open_erasures
        (entry, refs, scope, received_ms, shredded_ms, memories, place, ticket, ready)
      SELECT * FROM unnest(?::INT8[], ?::BYTEA[], ?::TEXT[], ?::INT8[], ?::INT8[], ?::INT8[],
                           ?::TEXT[], ?::TEXT[], ?::INT8[])
      """;
  private static final String SELECT =
      "SELECT entry, refs, scope, received_ms, shredded_ms, memories, place, ticket, ready,"
          + " confirmation FROM lethe.open_erasures ";

  public static OpenErasure of(long index, Entry.Erasure e, @Nullable UUID ticket) {
    boolean waits = e instanceof Entry.Erased whole && !whole.notes().isEmpty();
    return new OpenErasure(
        index,
        e.person(),
        e.scope(),
        Entries.epochMs(e.receivedAt()),
        Entries.epochMs(e.committedAt()),
        e.memories(),
        e.from(),
        ticket,
        waits ? Long.MAX_VALUE : index,
        List.of());
  }

  /** Returns the oldest in {@code [from, until)}. */
  public static List<OpenErasure> between(Tx tx, long from, long until, int limit)
      throws SQLException {
    return tx.list(
        SELECT + "WHERE entry >= ? AND entry < ? ORDER BY entry LIMIT ?",
        OpenErasure::read,
        from,
        until,
        limit);
  }

  /** Visits those below a log index, oldest first. */
  public static void forEachPage(Database db, long until, Consumer<List<OpenErasure>> visitor) {
    Pages.forEach(db, (tx, from) -> between(tx, from, until, PAGE), OpenErasure::entry, visitor);
  }

  /** Returns those of the erasures that are open. */
  public static List<OpenErasure> among(Tx tx, Collection<Long> indexes) throws SQLException {
    return tx.listAll(
        SELECT + "WHERE entry = ANY (?::INT8[])", OpenErasure::read, indexes, Column.int8());
  }

  /** Returns the result that tells its sender of a stage. */
  public Result result(Topics topics, Stage stage) {
    return new Result(
        place.position(topics), ticket, scope.outcome(), null, memories, stage, entry);
  }

  static @Nullable UUID ticket(String stored) {
    return stored.isEmpty() ? null : UUID.fromString(stored);
  }

  private static OpenErasure read(ResultSet row) throws SQLException {
    byte[] confirmation = row.getBytes(10);
    return new OpenErasure(
        row.getLong(1),
        Ref.split(row.getBytes(2)),
        Scope.valueOf(row.getString(3).toUpperCase(Locale.ROOT)),
        row.getLong(4),
        row.getLong(5),
        row.getLong(6),
        Place.parse(row.getString(7)),
        ticket(row.getString(8)),
        row.getLong(9),
        confirmation == null
            ? List.of()
            : ((Entry.Confirmed) Entries.decode(confirmation)).stores());
  }

  /** Opens erasures. A restore meets some again, and then their tickets are kept. */
  static void insert(Tx tx, List<OpenErasure> erasures) throws SQLException {
    long last = erasures.isEmpty() ? 0 : tx.number("SELECT max(entry) FROM lethe.open_erasures");
    tx.upsertAll(
        INSERT,
        INSERT + "ON CONFLICT (entry) DO UPDATE SET ready = excluded.ready, confirmation = NULL",
        e -> e.entry > last,
        erasures,
        Column.int8(OpenErasure::entry),
        Column.bytes(e -> Ref.join(e.refs)),
        Column.text(e -> e.scope.wire()),
        Column.int8(OpenErasure::receivedAtMs),
        Column.int8(OpenErasure::shreddedAtMs),
        Column.int8(OpenErasure::memories),
        Column.text(OpenErasure::place),
        Column.text(e -> Objects.toString(e.ticket, "")),
        Column.int8(OpenErasure::ready));
  }

  /** Records, for each erasure's index, the index of its final entry. */
  static void close(Tx tx, Map<Long, Long> finals) throws SQLException {
    tx.updateAll(
        "DELETE FROM lethe.open_erasures WHERE entry = ANY (?::INT8[])",
        finals.keySet(),
        Column.int8());
    tx.updateAll(
        """
        INSERT INTO lethe.final_erasures (entry, final_entry)
        SELECT * FROM unnest(?::INT8[], ?::INT8[]) ON CONFLICT (entry) DO NOTHING""",
        finals.entrySet(),
        Column.int8(Map.Entry::getKey),
        Column.int8(Map.Entry::getValue));
  }

  /** Returns the index of the final entry of each of these erasures that has one. */
  public static Map<Long, Long> finals(Tx tx, Collection<Long> erasures) throws SQLException {
    Map<Long, Long> finals = new HashMap<>();
    tx.forAll(
        "SELECT entry, final_entry FROM lethe.final_erasures WHERE entry = ANY (?::INT8[])",
        row -> finals.put(row.getLong(1), row.getLong(2)),
        erasures,
        Column.int8());
    return finals;
  }
}
