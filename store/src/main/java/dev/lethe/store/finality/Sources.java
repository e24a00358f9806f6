package dev.lethe.store.finality;

import dev.lethe.core.LetheException;
import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.subject.Pepper;
import dev.lethe.store.Head;
import dev.lethe.store.Store;
import dev.lethe.store.db.Tx;
import dev.lethe.store.log.LogTable;
import java.sql.SQLException;
import java.time.Instant;
import java.util.List;
import java.util.regex.Pattern;

/** The places that data was imported from. An erasure does not reach them, and says so. */
public final class Sources {
  /** Each final entry repeats all names, and must stay within the size limit of an entry. */
  private static final int MAX_SOURCES = 100;

  private static final Pattern NAME = Pattern.compile("[\\p{L}\\p{N}._:/ -]{1,100}");

  private Sources() {}

  /** Logs a source unless it is known, and returns when it was first recorded. */
  public static Instant record(Store store, String name) {
    if (!NAME.matcher(name).matches()) {
      throw new LetheException(
          "a source's name has 1 to 100 letters, digits, spaces and ._:/- characters; give --name");
    }
    Pepper pepper = store.pepper();
    return store
        .db()
        .getExclusive(
            tx -> {
              Head.read(tx).requireLive();
              List<Entry.Source> known = list(tx);
              Entry.Source source =
                  known.stream().filter(other -> other.name().equals(name)).findAny().orElse(null);
              if (source == null) {
                if (known.size() >= MAX_SOURCES) {
                  throw new LetheException(
                      MAX_SOURCES + " sources are recorded; give one of theirs as --name");
                }
                source = new Entry.Source(name, Entries.now());
                LogTable.append(tx, pepper, source);
                insert(tx, source);
              }
              return Instant.parse(source.at());
            });
  }

  /** Returns the recorded sources, by name. */
  public static List<Entry.Source> list(Tx tx) throws SQLException {
    return tx.list(
        "SELECT name, recorded_ms FROM lethe.sources ORDER BY name",
        row -> new Entry.Source(row.getString(1), Entries.time(row.getLong(2))));
  }

  /** Makes the table hold exactly these. Only a restore does this. */
  public static void replace(Tx tx, List<Entry.Source> logged) throws SQLException {
    tx.update("DELETE FROM lethe.sources WHERE true");
    for (Entry.Source source : logged) {
      insert(tx, source);
    }
  }

  /** Returns what a final entry says about them. */
  static List<Entry.Copy> notCovered(Tx tx) throws SQLException {
    return list(tx).stream().map(source -> Entry.Copy.notCovered(source.name())).toList();
  }

  private static void insert(Tx tx, Entry.Source source) throws SQLException {
    tx.update(
        "INSERT INTO lethe.sources (name, recorded_ms) VALUES (?, ?)",
        source.name(),
        Entries.epochMs(source.at()));
  }
}
