package dev.lethe.store.finality;

import dev.lethe.store.Head;
import dev.lethe.store.Progress;
import dev.lethe.store.db.Database;
import dev.lethe.store.db.Tx;
import dev.lethe.store.keyring.Keyring;
import dev.lethe.store.keyring.Paths;
import dev.lethe.store.keyring.RootNames;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/** One rotation's row. The schema describes its columns. */
public record Rotation(
    long number,
    Step step,
    long covers,
    String oldRoot,
    String newRoot,
    long ingestKey,
    long startedMs,
    String noted,
    long logged,
    String waitsFor) {
  private static final String SELECT =
      "SELECT number, step, covers, old_root, new_root, ingest_key, started_ms, noted, logged,"
          + " waits_for FROM lethe.rotations ";

  /** Starts a rotation that covers everything logged so far, and issues its ingest key. */
  public static void begin(Tx tx, Paths paths, RootNames names, long number) throws SQLException {
    Head head = Head.read(tx);
    tx.update(
        """
        INSERT INTO lethe.rotations (number, step, covers, old_root, new_root, ingest_key,
                                     started_ms, noted, logged, waits_for)
        VALUES (?, ?, ?, ?, ?, ?, ?, '', 0, '')""",
        number,
        Step.ANNOUNCING.wire(),
        head.logSize(),
        head.root(),
        names.draw(number),
        Keyring.issueIngestKey(tx, paths),
        System.currentTimeMillis());
  }

  /** Asks the job for a rotation that starts after this moment, and returns its number. */
  public static long request(Tx tx) throws SQLException {
    long number = nextNumber(tx);
    Progress.ROTATION_WANTED.raise(tx, number);
    return number;
  }

  static long nextNumber(Tx tx) throws SQLException {
    return latest(tx).map(Rotation::number).orElse(0L) + 1;
  }

  public static Optional<Rotation> latest(Tx tx) throws SQLException {
    return tx.first(SELECT + "ORDER BY number DESC LIMIT 1", Rotation::read);
  }

  public static Optional<Rotation> numbered(Tx tx, long number) throws SQLException {
    return tx.first(SELECT + "WHERE number = ?", Rotation::read, number);
  }

  /** Returns those that are not finished, oldest first. */
  public static List<Rotation> open(Tx tx) throws SQLException {
    return tx.list(SELECT + "WHERE step <> 'finished' ORDER BY number", Rotation::read);
  }

  /** Says in words what this rotation waits for. */
  public String blockedBy() {
    return waitsFor.isEmpty() ? step.waitsFor() : waitsFor;
  }

  /** Says whether the export is safe, so that the next rotation may start. */
  public boolean isExported() {
    return step.compareTo(Step.EXPORTING) > 0;
  }

  /** Says whether the row still stands at this step. Another job or a restore may have moved it. */
  boolean isCurrent(Tx tx) throws SQLException {
    Head.read(tx).requireLive();
    return numbered(tx, number)
        .filter(now -> now.step == step && now.newRoot.equals(newRoot))
        .isPresent();
  }

  void moveTo(Tx tx, Step next) throws SQLException {
    tx.update(
        "UPDATE lethe.rotations SET step = ?, waits_for = '' WHERE number = ?",
        next.wire(),
        number);
  }

  /** Runs {@code work} and takes the next step in one transaction, unless someone else has. */
  void advance(Database db, Step next, Database.Action work) {
    db.runExclusive(
        tx -> {
          if (isCurrent(tx)) {
            work.run(tx);
            moveTo(tx, next);
          }
        });
  }

  /** Records what it waits for, for {@code lethe status} to show. */
  void explain(Database db, String reason) {
    if (!reason.equals(waitsFor)) {
      db.runExclusive(
          tx ->
              tx.update(
                  "UPDATE lethe.rotations SET waits_for = ? WHERE number = ? AND step = ?",
                  reason,
                  number,
                  step.wire()));
    }
  }

  private static Rotation read(ResultSet row) throws SQLException {
    return new Rotation(
        row.getLong(1),
        Step.parse(row.getString(2)),
        row.getLong(3),
        row.getString(4),
        row.getString(5),
        row.getLong(6),
        row.getLong(7),
        row.getString(8),
        row.getLong(9),
        row.getString(10));
  }
}
