package dev.lethe.store.subject;

import static java.util.Objects.requireNonNull;

import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.subject.Bars;
import dev.lethe.core.subject.Lifecycle;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.db.Column;
import dev.lethe.store.db.Tx;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** The stored {@link Bars}, as one transaction sees and changes them. */
public final class BarTable {
  private record Row(Ref ref, UUID tag, Bars.Bar bar) {}

  private final Tx tx;
  private final Map<Ref, Bars> known = new HashMap<>();
  private final Map<Map.Entry<Ref, UUID>, Row> changed = new HashMap<>();

  BarTable(Tx tx) {
    this.tx = tx;
  }

  /** Returns the bars of those refs that have any. */
  public static Map<Ref, Bars> read(Tx tx, Collection<Ref> refs) throws SQLException {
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

  /** Returns the log index of the latest partial erasure that covered any of these ids, or -1. */
  public static long latest(Tx tx, List<Ref> ids) throws SQLException {
    return tx.number(
        "SELECT coalesce(max(entry), -1) FROM lethe.bars WHERE ref = ANY (?::BYTEA[])",
        Column.bytes(Ref::bytes).of(ids));
  }

  /** Reads in one round what later calls will ask for. */
  public void load(Collection<Ref> refs) throws SQLException {
    known.putAll(
        read(tx, refs.stream().filter(ref -> known.putIfAbsent(ref, Bars.NONE) == null).toList()));
  }

  public Bars of(Ref ref) throws SQLException {
    load(List.of(ref));
    return requireNonNull(known.get(ref));
  }

  /** Bars what a partial erasure named: a purpose until it is reopened, an id only for the past. */
  void raise(long index, Entry.ErasedPart erasure) throws SQLException {
    for (Ref id : erasure.person()) {
      for (UUID tag : erasure.purposes()) {
        set(id, tag, erased(id, tag, erasure), index);
      }
    }
    for (Entry.Named memory : erasure.ids()) {
      Ref holder = memory.holder();
      set(holder, memory.digest(), erased(holder, memory.digest(), erasure).reopened(), index);
    }
  }

  void reopen(Ref ref) throws SQLException {
    Map.copyOf(of(ref).byTag())
        .forEach(
            (tag, bar) -> {
              if (bar.lifecycle().erased()) {
                set(ref, tag, bar.lifecycle().reopened(), bar.entry());
              }
            });
  }

  void flush() throws SQLException {
    tx.updateAll(
        """
        INSERT INTO lethe.bars (ref, tag, closed, received_ms, sent_ms, entry)
        SELECT * FROM unnest(?::BYTEA[], ?::UUID[], ?::BOOL[], ?::INT8[], ?::INT8[], ?::INT8[])
        ON CONFLICT (ref, tag) DO UPDATE SET closed = excluded.closed, entry = excluded.entry,
          received_ms = excluded.received_ms, sent_ms = excluded.sent_ms""",
        changed.values(),
        Column.bytes(row -> row.ref.bytes()),
        Column.text(Row::tag),
        Column.bool(row -> row.bar.lifecycle().erased()),
        Column.int8(row -> row.bar.lifecycle().receivedAtMs()),
        Column.int8(row -> row.bar.lifecycle().sentAtMs()),
        Column.int8(row -> row.bar.entry()));
  }

  private Lifecycle erased(Ref ref, UUID tag, Entry.ErasedPart erasure) throws SQLException {
    Bars.Bar before = of(ref).byTag().get(tag);
    return (before == null ? Lifecycle.NEW : before.lifecycle())
        .erasedAt(0, Entries.epochMs(erasure.receivedAt()), Entries.epochMs(erasure.sentAt()));
  }

  private void set(Ref ref, UUID tag, Lifecycle lifecycle, long entry) {
    Bars.Bar bar = new Bars.Bar(lifecycle, entry);
    known.remove(ref, Bars.NONE);
    known.computeIfAbsent(ref, unused -> new Bars(new HashMap<>())).byTag().put(tag, bar);
    changed.put(Map.entry(ref, tag), new Row(ref, tag, bar));
  }
}
