package dev.lethe.store.adapter.sql;

import dev.lethe.store.adapter.AdapterException;
import dev.lethe.store.adapter.Uuids;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Pattern;

/**
 * A column, or a path into one, that rows are looked up by. Values are bound in the column's own
 * type, so that its index is used.
 */
record Key(String sql, Kind kind) {
  enum Kind {
    TEXT,
    INTEGER,
    UUID
  }

  /**
   * What every spelling of an id has in common once in lower case is its other ASCII characters.
   * These are left out: LIKE's own, and those that Unicode or a locale also spells in another way.
   */
  private static final Pattern VARIABLE = Pattern.compile("([^!-~]|[%\\\\\\[ik;`])+");

  static Key of(String sql, ResultSetMetaData only) throws SQLException {
    String name = only.getColumnTypeName(1).toLowerCase(Locale.ROOT);
    if (name.equals("uuid") || name.equals("citext")) {
      return new Key(sql, name.equals("uuid") ? Kind.UUID : Kind.TEXT);
    }
    return switch (only.getColumnType(1)) {
      case Types.CHAR, Types.VARCHAR, Types.LONGVARCHAR, Types.NCHAR, Types.NVARCHAR ->
          new Key(sql, Kind.TEXT);
      case Types.SMALLINT, Types.INTEGER, Types.BIGINT -> new Key(sql, Kind.INTEGER);
      default ->
          throw new AdapterException(
              sql
                  + " has the type "
                  + name
                  + ", not text, an integer or a UUID; JSON needs a path");
    };
  }

  /** Returns a LIKE pattern that every spelling of an id matches in lower case, as may others. */
  static String pattern(String id) {
    // Lower-casing first would make ASCII of some letters that a database leaves as they are.
    String ascii = id.replaceAll("[^!-~]", " ").toLowerCase(Locale.ROOT);
    return VARIABLE.matcher(" " + ascii + " ").replaceAll("%");
  }

  /** Returns the value to bind, or nothing if the column cannot hold it. */
  Optional<Object> parameter(String value) {
    return switch (kind) {
      case TEXT -> value.contains("\0") ? Optional.empty() : Optional.of(value);
      case UUID -> Uuids.parse(value).map(Object.class::cast);
      case INTEGER -> integer(value);
    };
  }

  private static Optional<Object> integer(String value) {
    try {
      long number = Long.parseLong(value);
      // "042" and "+42" are other ids than 42.
      return Long.toString(number).equals(value) ? Optional.of(number) : Optional.empty();
    } catch (NumberFormatException notANumber) {
      return Optional.empty();
    }
  }
}
