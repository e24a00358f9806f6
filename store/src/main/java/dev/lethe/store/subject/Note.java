package dev.lethe.store.subject;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lethe.core.IntegrityException;
import dev.lethe.core.command.Location;
import dev.lethe.core.command.Subject;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.SubjectKey;
import dev.lethe.store.db.Column;
import dev.lethe.store.db.Tx;
import dev.lethe.store.keyring.Keyring;
import dev.lethe.store.keyring.Paths;
import java.io.IOException;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What other stores need in order to find a person: one of their ids, and perhaps a place that has
 * their data. Notes have a key of their own, which outlives an erasure until those stores confirm.
 */
public record Note(Subject subject, @Nullable Location location, long atMs) {
  private static final int VERSION = 1;
  private static final String USE = "note";
  private static final ObjectMapper JSON = new ObjectMapper();

  private record Stored(int v, Note note) {}

  /** Returns whose key the notes on one generation of a subject are under. */
  public static Owner keeper(Owner subject) {
    return new Owner(subject.ref().notes(subject.generation()), 0);
  }

  public Entry.Noted seal(SubjectKey key) {
    try {
      // Jackson's own UTF-8 escapes an emoji in twelve bytes, which the limits do not allow for.
      byte[] json = JSON.writeValueAsString(new Stored(VERSION, this)).getBytes(UTF_8);
      byte[] sealed = key.seal(USE, json);
      return new Entry.Noted(key.leaf(), key.pseudonym(), sealed);
    } catch (IOException e) {
      throw new IllegalStateException("a note cannot be written as JSON");
    }
  }

  /** Returns the notes under each of these keepers who still has a key, oldest first. */
  public static Map<Owner, List<Note>> read(Tx tx, Paths paths, Collection<Owner> keepers)
      throws SQLException {
    Map<Owner, List<Note>> notes = new HashMap<>();
    for (SubjectKey key : Keyring.fetch(tx, paths, keepers).values()) {
      try (key) {
        // After a restore, a leaf can have had another key before.
        notes.put(
            key.owner(),
            tx.list(
                "SELECT sealed FROM lethe.notes WHERE leaf = ? AND pseudonym = ? ORDER BY entry",
                row -> parse(key.open(USE, row.getBytes(1))),
                key.leaf(),
                key.pseudonym()));
      }
    }
    return notes;
  }

  /** Says whether a note under this key passes a test, and reads no further than that one. */
  public static boolean anyMatch(Tx tx, SubjectKey key, Predicate<Note> test) throws SQLException {
    for (long after = -1; ; ) {
      List<Map.Entry<Long, byte[]>> page =
          tx.list(
              "SELECT entry, sealed FROM lethe.notes WHERE leaf = ? AND pseudonym = ? AND entry > ?"
                  + " ORDER BY entry LIMIT 64",
              row -> Map.entry(row.getLong(1), row.getBytes(2)),
              key.leaf(),
              key.pseudonym(),
              after);
      if (page.isEmpty()) {
        return false;
      }
      if (page.stream().anyMatch(row -> test.test(parse(key.open(USE, row.getValue()))))) {
        return true;
      }
      after = page.get(page.size() - 1).getKey();
    }
  }

  public static boolean anyExist(Tx tx) throws SQLException {
    return tx.first("SELECT 1 FROM lethe.notes LIMIT 1", row -> 1).isPresent();
  }

  static void insert(Tx tx, Map<Long, Entry.Noted> notes) throws SQLException {
    tx.updateAll(
        """
        INSERT INTO lethe.notes (leaf, entry, pseudonym, sealed)
        SELECT * FROM unnest(?::INT8[], ?::INT8[], ?::BYTEA[], ?::BYTEA[]) ON CONFLICT DO NOTHING""",
        notes.entrySet(),
        Column.int8(note -> note.getValue().leaf()),
        Column.int8(Map.Entry::getKey),
        Column.bytes(note -> note.getValue().pseudonym()),
        Column.bytes(note -> note.getValue().sealed()));
  }

  private static Note parse(byte[] json) {
    try {
      Stored stored = JSON.readValue(json, Stored.class);
      if (stored.v() != VERSION) {
        throw new IntegrityException("a note has version " + stored.v() + "; upgrade Lethe");
      }
      return stored.note();
    } catch (IOException e) {
      // Not chained: the parser's message quotes its input.
      throw new IntegrityException("a note is not one that this release can read");
    }
  }
}
