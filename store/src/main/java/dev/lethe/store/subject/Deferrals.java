package dev.lethe.store.subject;

import dev.lethe.core.entry.Entries;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.db.Column;
import dev.lethe.store.db.Tx;
import java.sql.SQLException;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;

/** The erasures that wait for a hold, as one transaction sees and changes them. */
public final class Deferrals {
  private final Tx tx;
  private final Set<Ref> asked = new HashSet<>();
  private final Map<Ref, Map<Long, Deferral>> waiting = new HashMap<>();
  private final Map<Long, Deferral> added = new HashMap<>();
  private final Set<Long> removed = new HashSet<>();

  Deferrals(Tx tx) {
    this.tx = tx;
  }

  /** Returns those of the given subjects, oldest first. */
  public List<Deferral> of(Collection<Ref> subjects) throws SQLException {
    Deferral.of(tx, subjects.stream().filter(asked::add).toList()).forEach(this::know);
    return subjects.stream()
        .flatMap(subject -> waiting.getOrDefault(subject, Map.of()).values().stream())
        .filter(deferral -> !removed.contains(deferral.index()))
        .sorted(Comparator.comparingLong(Deferral::index))
        .toList();
  }

  void add(Deferral deferral) {
    know(deferral);
    added.put(deferral.index(), deferral);
  }

  void remove(long index) {
    added.remove(index);
    removed.add(index);
  }

  void flush() throws SQLException {
    tx.updateAll(
        "DELETE FROM lethe.deferrals WHERE entry = ANY (?::INT8[])", removed, Column.int8());
    tx.updateAll(
        """
        INSERT INTO lethe.deferrals (entry, ref, request, ticket)
        SELECT * FROM unnest(?::INT8[], ?::BYTEA[], ?::BYTEA[], ?::TEXT[])
        ON CONFLICT (entry) DO NOTHING""",
        added.values(),
        Column.int8(Deferral::index),
        Column.bytes(deferral -> deferral.entry().subject().bytes()),
        Column.bytes(deferral -> Entries.encode(deferral.entry())),
        Column.text(deferral -> Objects.toString(deferral.ticket(), "")));
  }

  private void know(Deferral deferral) {
    waiting
        .computeIfAbsent(deferral.entry().subject(), unused -> new HashMap<>())
        .put(deferral.index(), deferral);
  }
}
