package dev.lethe.store.subject;

import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.entry.Finding;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.db.Column;
import dev.lethe.store.db.Tx;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The probes that wait for a result, and each subject's latest results, as the log has them. */
public final class ProbeTable {
  static final String BEFORE = "before";
  static final String AFTER = "after";
  static final String NOT_RUN = "notRun";

  private record Asked(long index, Ref subject) {}

  /** A result, and where it is kept. One that did not run hides none that did. */
  public record Latest(long index, Entry.ProbeResult result) {
    String slot() {
      Finding finding = result.finding();
      if (finding.outcome().equals(Finding.NOT_RUN)) {
        return NOT_RUN;
      }
      return finding.attempt() == null ? BEFORE : AFTER;
    }
  }

  private final Tx tx;
  private final List<Asked> asked = new ArrayList<>();
  private final List<Latest> answered = new ArrayList<>();

  public ProbeTable(Tx tx) {
    this.tx = tx;
  }

  /** Returns the log indexes of the open probes, from one index on. */
  public static List<Long> open(Tx tx, long from, int limit) throws SQLException {
    return tx.list(
        "SELECT entry FROM lethe.open_probes WHERE entry >= ? ORDER BY entry LIMIT ?",
        row -> row.getLong(1),
        from,
        limit);
  }

  /** Returns whom each of these probes is about, unless it has its result. */
  public static Map<Long, Ref> subjects(Tx tx, List<Long> probes) throws SQLException {
    Map<Long, Ref> subjects = new HashMap<>();
    tx.forEach(
        "SELECT entry, ref FROM lethe.open_probes WHERE entry = ANY (?::INT8[])",
        row -> subjects.put(row.getLong(1), Ref.of(row.getBytes(2))),
        Column.int8().of(probes));
    return subjects;
  }

  /** Returns the results kept for these ids, oldest first. */
  public static List<Latest> latest(Tx tx, List<Ref> ids) throws SQLException {
    return tx.list(
        "SELECT entry, result FROM lethe.probes WHERE ref = ANY (?::BYTEA[]) ORDER BY entry",
        row -> new Latest(row.getLong(1), (Entry.ProbeResult) Entries.decode(row.getBytes(2))),
        Column.bytes(Ref::bytes).of(ids));
  }

  /** Empties the tables, before a restore replays the log. */
  public static void forget(Tx tx) throws SQLException {
    tx.update("DELETE FROM lethe.open_probes WHERE true");
    tx.update("DELETE FROM lethe.probes WHERE true");
  }

  public void ask(long index, Entry.Probed probe) {
    asked.add(new Asked(index, probe.subject()));
  }

  public void answer(long index, Entry.ProbeResult result) {
    answered.add(new Latest(index, result));
  }

  public void flush() throws SQLException {
    tx.updateAll(
        """
        INSERT INTO lethe.open_probes (entry, ref)
        SELECT * FROM unnest(?::INT8[], ?::BYTEA[]) ON CONFLICT DO NOTHING""",
        asked,
        Column.int8(Asked::index),
        Column.bytes(probe -> probe.subject().bytes()));
    List<Object[]> closed = new ArrayList<>();
    List<Object[]> kept = new ArrayList<>();
    for (Latest latest : answered) {
      Entry.ProbeResult result = latest.result();
      if (result.probe() != null && result.subject() != null) {
        closed.add(new Object[] {result.probe()});
        kept.add(
            new Object[] {
              result.subject().bytes(), latest.slot(), latest.index(), Entries.encode(result)
            });
      }
    }
    tx.updateEach("DELETE FROM lethe.open_probes WHERE entry = ?", closed);
    tx.updateEach(
        """
        INSERT INTO lethe.probes (ref, slot, entry, result) VALUES (?, ?, ?, ?)
        ON CONFLICT (ref, slot) DO UPDATE SET entry = excluded.entry, result = excluded.result""",
        kept);
  }
}
