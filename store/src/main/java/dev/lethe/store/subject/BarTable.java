package dev.lethe.store.subject;

import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.subject.Bars;
import dev.lethe.core.subject.Lifecycle;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.db.Column;
import dev.lethe.store.db.Tx;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** The stored {@link Bars}. */
public final class BarTable {
  private BarTable() {}

  /** Returns the bars of those refs that have any. */
  public static Map<Ref, Bars> read(Tx tx, Collection<Ref> refs) throws SQLException {
    record Row(Ref ref, UUID tag, Bars.Bar bar) {}
    Map<Ref, Bars> found = new HashMap<>();
    tx.listAll(
            """
            SELECT ref, tag, closed, received_ms, sent_ms, entry FROM lethe.bars
            WHERE ref = ANY (?::BYTEA[])""",
            row ->
                new Row(
                    Ref.of(row.getBytes(1)),
                    row.getObject(2, UUID.class),
                    new Bars.Bar(
                        new Lifecycle(0, row.getBoolean(3), row.getLong(4), row.getLong(5)),
                        row.getLong(6))),
            refs,
            Column.bytes(Ref::bytes))
        .forEach(
            row ->
                found
                    .computeIfAbsent(row.ref, ref -> new Bars(new HashMap<>()))
                    .byTag()
                    .put(row.tag, row.bar));
    return found;
  }

  /** Bars what a partial erasure named: a purpose until it is reopened, an id only for the past. */
  static void raise(Tx tx, long index, Entry.ErasedPart erasure, List<Ref> ids)
      throws SQLException {
    long receivedMs = Entries.epochMs(erasure.receivedAt());
    long sentMs = Entries.epochMs(erasure.sentAt());
    List<Object[]> rows = new ArrayList<>();
    for (Ref id : ids) {
      erasure
          .purposes()
          .forEach(
              tag -> rows.add(new Object[] {id.bytes(), tag, true, receivedMs, sentMs, index}));
    }
    for (Entry.Named memory : erasure.ids()) {
      rows.add(
          new Object[] {
            memory.holder().bytes(), memory.digest(), false, receivedMs, sentMs, index
          });
    }
    tx.updateEach(
        """
        INSERT INTO lethe.bars AS b (ref, tag, closed, received_ms, sent_ms, entry)
        VALUES (?, ?, ?, ?, ?, ?)
        ON CONFLICT (ref, tag) DO UPDATE SET closed = excluded.closed, entry = excluded.entry,
          received_ms = greatest(b.received_ms, excluded.received_ms),
          sent_ms = greatest(b.sent_ms, excluded.sent_ms)""",
        rows);
  }

  static void reopen(Tx tx, Ref ref) throws SQLException {
    tx.update(
        "UPDATE lethe.bars SET closed = false WHERE ref = ? AND closed", (Object) ref.bytes());
  }
}
