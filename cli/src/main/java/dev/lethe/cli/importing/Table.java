package dev.lethe.cli.importing;

import dev.lethe.core.LetheException;
import dev.lethe.store.db.Tx;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The queries on the table that is imported. They are PostgreSQL's alone.
 *
 * @param name with its schema, quoted where it must be
 * @param filter the condition that picks the rows
 */
record Table(String name, String filter, NavigableMap<String, String> types) {
  /** Two megabytes of the table, not counting values that are stored apart. */
  private static final int PAGES_PER_RANGE = 256;

  /** Before it, each range would cost a scan of the whole table. */
  private static final int OLDEST_VERSION = 14;

  private static final String PLACE = "tableoid::text || ctid::text";
  private static final String PRINT = "hashtext(" + PLACE + " || xmin::text)";
  private static final String WITHIN = "ctid >= ?::tid AND ctid < ?::tid";

  /**
   * Looks a table up.
   *
   * @param collection the one of LangChain's collections to take, or null for all rows
   */
  static Table find(Tx tx, String given, @Nullable String collection) throws SQLException {
    if (tx.connection().getMetaData().getDatabaseMajorVersion() < OLDEST_VERSION) {
      throw new LetheException("the source must be PostgreSQL " + OLDEST_VERSION + " or later");
    }
    List<String> names =
        tx.first(
                """
                SELECT relnamespace::regnamespace::text, quote_ident(relname) FROM pg_class
                WHERE oid = to_regclass(?) AND relkind IN ('r', 'p', 'm')""",
                row -> List.of(row.getString(1), row.getString(2)),
                given)
            .orElseThrow(() -> new LetheException("the source has no table " + given));
    String name = String.join(".", names);
    if (tx.number("SELECT row_security_active(?)::int", name) != 0) {
      throw new LetheException(
          "row-level security may hide rows of " + name + " from this user; use its owner");
    }
    NavigableMap<String, String> types = new TreeMap<>();
    tx.forEach(
        """
        SELECT a.attname, t.typname FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid
        WHERE a.attrelid = ?::regclass AND a.attnum > 0""",
        row -> types.put(row.getString(1), row.getString(2)),
        name);
    if (collection == null) {
      return new Table(name, "true", types);
    }
    UUID id =
        tx.first(
                "SELECT uuid FROM %s.langchain_pg_collection WHERE name = ?"
                    .formatted(names.get(0)),
                row -> row.getObject(1, UUID.class),
                collection)
            .orElseThrow(
                () -> new LetheException("--collection: the source has none of that name"));
    return new Table(name, "collection_id = '" + id + "'", types);
  }

  static String quote(String column) {
    return '"' + column.replace("\"", "\"\"") + '"';
  }

  /** Returns the ranges that have rows now. It reads no value of any row. */
  List<Range> survey(Tx tx) throws SQLException {
    return tx.list(
        "SELECT (ctid::text::point)[0]::int8 / %d, count(*), sum(%s) FROM %s WHERE %s GROUP BY 1 ORDER BY 1"
            .formatted(PAGES_PER_RANGE, PRINT, name, filter),
        row -> new Range(row.getLong(1), row.getLong(2), row.getLong(3)));
  }

  /** Returns how many rows would replace another, since they have its id. */
  long repeatedIds(Tx tx, Mapping mapping) throws SQLException {
    String id = quote(mapping.of(Part.ID).get(0).column());
    List<Field> subjects = mapping.of(Part.SUBJECT);
    // Ids need to differ only within a subject, and Lethe may read a subject in another case.
    String subject =
        subjects.size() == 1 && subjects.get(0).key() == null
            ? "lower(trim(" + quote(subjects.get(0).column()) + "::text))"
            : "1";
    return tx.number(
        "SELECT count(*) - count(DISTINCT (%s::text, %s)) FROM %s WHERE %s AND %s IS NOT NULL"
            .formatted(id, subject, name, filter, id));
  }

  /**
   * Returns the query for a range, whose parameters are its {@link #bounds}. After the mapping's
   * columns come the row's place, and the range as this very query saw it.
   */
  String query(Mapping mapping) {
    return """
        SELECT %s, %s, (ctid::text::point)[0]::int8 / %d, count(*) OVER (), sum(%s) OVER ()
        FROM %s WHERE %s AND %s"""
        .formatted(
            String.join(", ", mapping.expressions()),
            PLACE,
            PAGES_PER_RANGE,
            PRINT,
            name,
            filter,
            WITHIN);
  }

  static String[] bounds(Range range) {
    long first = range.number() * PAGES_PER_RANGE;
    return new String[] {"(" + first + ",0)", "(" + (first + PAGES_PER_RANGE) + ",0)"};
  }

  /** Returns the id at each place of a range, where it has one. */
  Map<String, String> ids(Tx tx, Mapping mapping, Range range) throws SQLException {
    Map<String, String> ids = new HashMap<>();
    tx.forEach(
        "SELECT %s, %s::text FROM %s WHERE %s"
            .formatted(PLACE, quote(mapping.of(Part.ID).get(0).column()), name, WITHIN),
        row -> ids.put(row.getString(1), row.getString(2)),
        (Object[]) bounds(range));
    return ids;
  }
}
