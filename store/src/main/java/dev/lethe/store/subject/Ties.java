package dev.lethe.store.subject;

import dev.lethe.core.Wire;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.db.Column;
import dev.lethe.store.db.Tx;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** What ties refs to each other and to holds, as one transaction sees and changes it. */
public final class Ties {
  /** What a tie's other end is. */
  public enum Kind {
    /** Another id of the same person. Both directions are stored. */
    ALIAS,
    /** A group that the subject shares memories in. */
    GROUP,
    /** One of a group's people, while it has memories. */
    MEMBER,
    /** A hold's name. */
    HOLD,
    /** Nobody: reads are stopped. */
    RESTRICTION,
    /** Nobody: the committer has added or removed rows, so the operator's tally is not exact. */
    UNTALLIED;

    private final String wire = Wire.of(this);
  }

  private record Tie(Ref ref, Kind kind, Ref other) {}

  private static final class Node {
    final Set<Kind> loaded = EnumSet.noneOf(Kind.class);
    final Map<Kind, Map<Ref, Long>> ends = new HashMap<>(0);
  }

  private final Tx tx;
  private final Map<Ref, Node> nodes = new HashMap<>();
  private final Map<Tie, Long> added = new HashMap<>();
  private final Set<Tie> removed = new HashSet<>();

  public Ties(Tx tx) {
    this.tx = tx;
  }

  /** Reads in one round what later calls will ask for. */
  public void load(Collection<Ref> refs, Kind... kinds) throws SQLException {
    List<Kind> wanted = List.of(kinds);
    List<Ref> missing = new ArrayList<>();
    for (Ref ref : refs) {
      if (node(ref).loaded.addAll(wanted)) {
        missing.add(ref);
      }
    }
    for (Map.Entry<Tie, Long> row :
        tx.listAll(
            "SELECT ref, kind, other, entry FROM lethe.ties"
                + " WHERE ref = ANY (?::BYTEA[]) AND kind = ANY (?::TEXT[])",
            Ties::read,
            missing,
            Column.bytes(Ref::bytes),
            all -> Column.<Kind>text(kind -> kind.wire).of(wanted))) {
      Tie tie = row.getKey();
      if (!removed.contains(tie)) {
        ends(tie).putIfAbsent(tie.other, row.getValue());
      }
    }
  }

  /** Returns the other ends, each with the log index of the entry that tied it. */
  public Map<Ref, Long> of(Ref ref, Kind kind) throws SQLException {
    Node node = node(ref);
    if (!node.loaded.contains(kind)) {
      load(List.of(ref), kind);
    }
    Map<Ref, Long> ends = node.ends.get(kind);
    return ends == null ? Map.of() : Map.copyOf(ends);
  }

  /** Returns the other ends of all these refs. */
  public Set<Ref> of(Collection<Ref> refs, Kind kind) throws SQLException {
    load(refs, kind);
    Set<Ref> ends = new LinkedHashSet<>();
    for (Ref ref : refs) {
      ends.addAll(of(ref, kind).keySet());
    }
    return ends;
  }

  /** Says that a subject's memories have to be counted in the database from now on. */
  public void distrustTally(Ref ref, long entry) {
    add(ref, Kind.UNTALLIED, Ref.NOBODY, entry);
  }

  void add(Ref ref, Kind kind, Ref other, long entry) {
    Tie tie = new Tie(ref, kind, other);
    ends(tie).put(other, entry);
    removed.remove(tie);
    added.put(tie, entry);
  }

  void remove(Ref ref, Kind kind, Ref other) {
    Tie tie = new Tie(ref, kind, other);
    ends(tie).remove(other);
    added.remove(tie);
    removed.add(tie);
  }

  void flush() throws SQLException {
    tx.updateAll(
        tx.dialect().delete("ties", "ref, kind, other", "?::BYTEA[], ?::TEXT[], ?::BYTEA[]"),
        removed,
        Column.bytes(tie -> tie.ref.bytes()),
        Column.text(tie -> tie.kind.wire),
        Column.bytes(tie -> tie.other.bytes()));
    tx.updateAll(
        """
        INSERT INTO lethe.ties (ref, kind, other, entry)
        SELECT * FROM unnest(?::BYTEA[], ?::TEXT[], ?::BYTEA[], ?::INT8[]) ON CONFLICT DO NOTHING""",
        added.entrySet(),
        Column.bytes(tie -> tie.getKey().ref.bytes()),
        Column.text(tie -> tie.getKey().kind.wire),
        Column.bytes(tie -> tie.getKey().other.bytes()),
        Column.int8(Map.Entry::getValue));
  }

  /** Removes all that the log gives back. */
  public static void forget(Tx tx) throws SQLException {
    tx.update("DELETE FROM lethe.ties WHERE kind <> ?", Kind.UNTALLIED.wire);
  }

  private Node node(Ref ref) {
    return nodes.computeIfAbsent(ref, unused -> new Node());
  }

  private Map<Ref, Long> ends(Tie tie) {
    return node(tie.ref).ends.computeIfAbsent(tie.kind, unused -> new HashMap<>());
  }

  private static Map.Entry<Tie, Long> read(ResultSet row) throws SQLException {
    Kind kind = Kind.valueOf(row.getString(2).toUpperCase(Locale.ROOT));
    return Map.entry(
        new Tie(Ref.of(row.getBytes(1)), kind, Ref.of(row.getBytes(3))), row.getLong(4));
  }
}
