package dev.lethe.store.subject;

import dev.lethe.store.db.Database;
import dev.lethe.store.db.Tx;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ToLongFunction;

/** Goes through a table in the order of the log, with one transaction for each page. */
final class Pages {
  /** Reads the next few rows from a log index on. */
  interface Query<T> {
    List<T> from(Tx tx, long index) throws SQLException;
  }

  private Pages() {}

  static <T> void forEach(
      Database db, Query<T> query, ToLongFunction<T> index, Consumer<List<T>> visitor) {
    for (List<T> page = db.get(tx -> query.from(tx, 0)); !page.isEmpty(); ) {
      visitor.accept(page);
      long next = index.applyAsLong(page.get(page.size() - 1)) + 1;
      page = db.get(tx -> query.from(tx, next));
    }
  }
}
