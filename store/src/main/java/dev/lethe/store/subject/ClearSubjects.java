package dev.lethe.store.subject;

import dev.lethe.core.subject.Ref;
import dev.lethe.store.db.Column;
import dev.lethe.store.db.Tx;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;

/** The subjects of whom Kafka has held something that was not sealed. */
public final class ClearSubjects {
  private ClearSubjects() {}

  /** Notes that Kafka has held something of these subjects in clear. Nobody stands for anyone. */
  public static void mark(Tx tx, Collection<Ref> subjects) throws SQLException {
    tx.updateAll(
        "INSERT INTO lethe.clear_subjects (ref) SELECT unnest(?::BYTEA[]) ON CONFLICT DO NOTHING",
        subjects,
        Column.bytes(Ref::bytes));
  }

  /** Returns those of the subjects of whom Kafka may have held something in clear. */
  public static Set<Ref> affected(Tx tx, Collection<Ref> subjects) throws SQLException {
    Set<Ref> marked =
        new HashSet<>(
            tx.listAll(
                "SELECT ref FROM lethe.clear_subjects WHERE ref = ANY (?::BYTEA[])",
                row -> Ref.of(row.getBytes(1)),
                Stream.concat(subjects.stream(), Stream.of(Ref.NOBODY)).toList(),
                Column.bytes(Ref::bytes)));
    return marked.contains(Ref.NOBODY) ? new HashSet<>(subjects) : marked;
  }
}
