package dev.lethe.store.subject;

import dev.lethe.core.command.Outcome;
import dev.lethe.core.command.Result;
import dev.lethe.core.command.Stage;
import dev.lethe.core.command.Topics;
import dev.lethe.core.input.Place;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.db.Column;
import dev.lethe.store.db.Tx;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** An erasure that is not final, with what is needed to report its later stages. */
public record OpenErasure(
    long entry,
    Ref ref,
    long receivedAtMs,
    long shreddedAtMs,
    long memories,
    Place place,
    @Nullable UUID ticket) {
  private static final String SELECT =
      "SELECT entry, ref, received_ms, shredded_ms, memories, place, ticket"
          + " FROM lethe.open_erasures ";

  /** Returns the oldest in {@code [from, until)}. */
  public static List<OpenErasure> between(Tx tx, long from, long until, int limit)
      throws SQLException {
    return tx.list(
        SELECT + "WHERE entry >= ? AND entry < ? ORDER BY entry LIMIT ?",
        row ->
            new OpenErasure(
                row.getLong(1),
                Ref.of(row.getBytes(2)),
                row.getLong(3),
                row.getLong(4),
                row.getLong(5),
                Place.parse(row.getString(6)),
                row.getString(7).isEmpty() ? null : UUID.fromString(row.getString(7))),
        from,
        until,
        limit);
  }

  /** Returns the result that tells its sender of a stage. */
  public Result result(Topics topics, Stage stage) {
    return new Result(place.position(topics), ticket, Outcome.ERASED, null, memories, stage, entry);
  }

  static void insert(Tx tx, Collection<OpenErasure> erasures) throws SQLException {
    tx.updateAll(
        """
        INSERT INTO lethe.open_erasures (entry, ref, received_ms, shredded_ms, memories, place, ticket)
        SELECT * FROM unnest(?::INT8[], ?::BYTEA[], ?::INT8[], ?::INT8[], ?::INT8[], ?::TEXT[], ?::TEXT[])
        ON CONFLICT (entry) DO NOTHING""",
        erasures,
        Column.int8(OpenErasure::entry),
        Column.bytes(e -> e.ref.bytes()),
        Column.int8(OpenErasure::receivedAtMs),
        Column.int8(OpenErasure::shreddedAtMs),
        Column.int8(OpenErasure::memories),
        Column.text(OpenErasure::place),
        Column.text(e -> Objects.toString(e.ticket, "")));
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
    tx.listAll(
            "SELECT entry, final_entry FROM lethe.final_erasures WHERE entry = ANY (?::INT8[])",
            row -> Map.entry(row.getLong(1), row.getLong(2)),
            erasures,
            Column.int8())
        .forEach(pair -> finals.put(pair.getKey(), pair.getValue()));
    return finals;
  }
}
