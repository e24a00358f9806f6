package dev.lethe.store.finality;

import static java.util.Objects.requireNonNull;

import dev.lethe.store.db.Column;
import dev.lethe.store.db.Tx;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.TreeMap;

/**
 * How far one other store has come with one erasure.
 *
 * @param found how many records it had, noted before the first was deleted; -1 until then
 * @param state empty until the store has confirmed, then what the certificate will say
 * @param trouble why the last try failed, if it did
 */
record Visit(long erasure, String store, long found, String state, String trouble) {
  static Visit first(long erasure, String store) {
    return new Visit(erasure, store, -1, "", "");
  }

  boolean isDone() {
    return !state.isEmpty();
  }

  /** Returns the visits that these erasures have had, by erasure and store. */
  static Map<Long, Map<String, Visit>> read(Tx tx, Collection<Long> erasures) throws SQLException {
    Map<Long, Map<String, Visit>> visits = new HashMap<>();
    erasures.forEach(erasure -> visits.put(erasure, new TreeMap<>()));
    tx.listAll(
            """
            SELECT erasure, store, found, state, trouble FROM lethe.visits
            WHERE erasure = ANY (?::INT8[])""",
            row ->
                new Visit(
                    row.getLong(1),
                    row.getString(2),
                    row.getLong(3),
                    row.getString(4),
                    row.getString(5)),
            erasures,
            Column.int8())
        .forEach(visit -> requireNonNull(visits.get(visit.erasure)).put(visit.store, visit));
    return visits;
  }

  /**
   * Records it. A slower copy of the job can neither lower a count, nor undo a confirmation, nor
   * leave a row behind an errand that has ended.
   */
  void save(Tx tx) throws SQLException {
    tx.update(
        """
        INSERT INTO lethe.visits AS v (erasure, store, found, state, trouble)
        SELECT erasure, ?::TEXT, ?::INT8, ?::TEXT, ?::TEXT FROM lethe.errands WHERE erasure = ?
        ON CONFLICT (erasure, store) DO UPDATE
        SET found = greatest(v.found, excluded.found), state = excluded.state, trouble = excluded.trouble
        WHERE v.state = ''""",
        store,
        found,
        state,
        trouble,
        erasure);
  }
}
