package dev.lethe.store.adapter.sql;

import static java.util.Objects.requireNonNull;

import dev.lethe.store.adapter.Adapter;
import dev.lethe.store.adapter.AdapterException;
import dev.lethe.store.adapter.AdapterType;
import dev.lethe.store.adapter.Chunks;
import dev.lethe.store.adapter.Counts;
import dev.lethe.store.adapter.Settings;
import dev.lethe.store.adapter.Target;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Deletes a person's rows from one table, in one transaction.
 *
 * <p>No database compares ids as Lethe does. So the database narrows the rows down, {@link Target}
 * picks from those, and the deletion names the values exactly as they are stored.
 */
public final class SqlAdapter implements Adapter {
  /** The type {@code sql}. */
  public static final class Type implements AdapterType {
    @Override
    public String name() {
      return "sql";
    }

    @Override
    public Adapter open(Settings settings) {
      return new SqlAdapter(settings);
    }
  }

  private static final String NAME = "(?:[A-Za-z_]\\w*|\"[\\w .-]+\"|`[\\w .-]+`)";
  private static final Pattern COLUMN = Pattern.compile(NAME);
  private static final Pattern TABLE = Pattern.compile(NAME + "(?:\\." + NAME + "){0,2}");
  private static final Pattern PATH = Pattern.compile("[\\w:-]+(?:\\.[\\w:-]+)*");

  /** The rows that have one value in a key and one tenant, both as stored. */
  private record Group(Key key, String value, @Nullable String tenant) {}

  private final Jdbc jdbc;
  private final String table;
  private final Optional<String> subject;
  private final Optional<String> id;
  private final Optional<String> tenant;
  private final boolean canonical;

  private SqlAdapter(Settings settings) {
    jdbc = new Jdbc(settings);
    table = settings.required("table", TABLE);
    subject = expression(settings, "subject");
    id = expression(settings, "id");
    tenant = expression(settings, "tenant");
    canonical = settings.flag("canonical");
    if (subject.isEmpty() && id.isEmpty()) {
      throw settings.wrong("subject-column", "or id-column must be set");
    }
  }

  @Override
  public Counts preview(Target target) {
    return jdbc.transaction(table, connection -> new Search(connection, target).counts());
  }

  @Override
  public Counts erase(Target target) {
    return jdbc.transaction(table, connection -> new Search(connection, target).delete());
  }

  @Override
  public void health() {
    preview(new Target("", Set.of(), Set.of()));
  }

  @Override
  public boolean separatesTenants() {
    return tenant.isPresent();
  }

  private static Optional<String> expression(Settings settings, String of) {
    Optional<String> column = settings.optional(of + "-column", COLUMN);
    Optional<String> path = settings.optional(of + "-path", PATH);
    if (path.isEmpty()) {
      return column;
    }
    String keys = path.get().replaceFirst("([^.]+)$", ">'$1'").replaceAll("([^.]+)\\.", "'$1'->");
    return Optional.of("(" + settings.required(of + "-column") + "->" + keys + ")");
  }

  /** One person's rows, as one transaction sees them. */
  private final class Search {
    private final Connection connection;
    private final Target target;
    private final @Nullable Key subjectKey;
    private final @Nullable Key tenantKey;
    private final Set<Group> groups = new LinkedHashSet<>();
    private long rows;

    Search(Connection connection, Target target) throws SQLException {
      this.connection = connection;
      this.target = target;
      subjectKey = key(subject);
      tenantKey = key(tenant);
      Key idKey = key(id);
      if (idKey == null && !target.records().isEmpty()) {
        throw new AdapterException("lineage names rows of " + table + " by id; set id-column");
      }
      if (subjectKey != null) {
        findBySubject(subjectKey);
      }
      if (idKey != null) {
        findByRecord(idKey);
      }
    }

    Counts counts() {
      return Counts.of(table, rows);
    }

    Counts delete() throws SQLException {
      Map<String, List<List<Object>>> batches = new LinkedHashMap<>();
      for (Group group : groups) {
        List<Object> values = new ArrayList<>();
        String condition = equal(group.key(), group.value(), values);
        if (tenantKey != null) {
          condition += " AND " + equal(tenantKey, group.tenant(), values);
        }
        batches.computeIfAbsent(condition, unused -> new ArrayList<>()).add(values);
      }
      long deleted = 0;
      for (Map.Entry<String, List<List<Object>>> batch : batches.entrySet()) {
        try (PreparedStatement delete =
            jdbc.prepare(connection, "DELETE FROM " + table + " WHERE " + batch.getKey())) {
          for (List<Object> values : batch.getValue()) {
            bind(delete, values);
            delete.addBatch();
          }
          deleted += IntStream.of(delete.executeBatch()).asLongStream().sum();
        }
      }
      if (deleted != rows) {
        throw new AdapterException(
            ("table %s: deleting %d rows would have removed %d, so nothing was changed; a trigger"
                    + " may keep rows, or a collation may take two people's ids for one")
                .formatted(table, rows, deleted));
      }
      return counts();
    }

    private void findBySubject(Key key) throws SQLException {
      if (canonical || key.kind() != Key.Kind.TEXT) {
        for (List<Object> ids : Chunks.of(parameters(key, target.ids()))) {
          find(key, in(key, ids), ids, (value, person) -> target.hasId(value));
        }
      } else if (!target.ids().isEmpty()) {
        List<String> patterns = target.ids().stream().map(Key::pattern).toList();
        String like = "LOWER(" + key.sql() + ") LIKE ?";
        String anyLike = String.join(" OR ", Collections.nCopies(patterns.size(), like));
        find(key, anyLike, patterns, (value, person) -> target.hasId(value));
      }
    }

    private void findByRecord(Key key) throws SQLException {
      Set<String> found = groups.stream().map(Group::value).collect(Collectors.toSet());
      Set<Object> wanted = parameters(key, target.records());
      for (List<Object> ids : Chunks.of(wanted)) {
        find(
            key,
            in(key, ids),
            ids,
            (value, person) ->
                !found.contains(person)
                    && key.parameter(value).filter(wanted::contains).isPresent());
      }
    }

    /** Notes the tenant's rows that pass a test of their key and their subject. */
    private void find(
        Key key, String condition, List<?> values, BiPredicate<String, @Nullable String> test)
        throws SQLException {
      String columns = String.join(", ", key.sql(), subject.orElse("NULL"), tenant.orElse("NULL"));
      try (PreparedStatement select =
          jdbc.prepare(
              connection, "SELECT " + columns + " FROM " + table + " WHERE " + condition)) {
        bind(select, values);
        try (ResultSet row = select.executeQuery()) {
          while (row.next()) {
            Group group = new Group(key, requireNonNull(text(row, 1)), text(row, 3));
            if (test.test(group.value(), text(row, 2))
                && (tenantKey == null || target.hasTenant(group.tenant()))) {
              groups.add(group);
              rows++;
            }
          }
        }
      }
    }

    private @Nullable Key key(Optional<String> sql) throws SQLException {
      if (sql.isEmpty()) {
        return null;
      }
      try (PreparedStatement probe =
              jdbc.prepare(connection, "SELECT " + sql.get() + " FROM " + table + " WHERE 1 = 0");
          ResultSet none = probe.executeQuery()) {
        return Key.of(sql.get(), none.getMetaData());
      }
    }
  }

  /** The padding of a CHAR column is no part of its value. */
  private static @Nullable String text(ResultSet row, int column) throws SQLException {
    String value = row.getString(column);
    return value != null && row.getMetaData().getColumnType(column) == java.sql.Types.CHAR
        ? value.replaceFirst(" +$", "")
        : value;
  }

  private static Set<Object> parameters(Key key, Set<String> values) {
    return values.stream()
        .flatMap(value -> key.parameter(value).stream())
        .collect(Collectors.toSet());
  }

  private static String in(Key key, List<?> values) {
    return key.sql() + " IN (" + String.join(", ", Collections.nCopies(values.size(), "?")) + ")";
  }

  /** Returns the condition, and adds its parameter to {@code values}. */
  private static String equal(Key key, @Nullable String stored, List<Object> values) {
    if (stored == null) {
      return key.sql() + " IS NULL";
    }
    values.add(key.parameter(stored).orElseThrow());
    return key.sql() + " = ?";
  }

  private static void bind(PreparedStatement statement, List<?> values) throws SQLException {
    for (int i = 0; i < values.size(); i++) {
      statement.setObject(i + 1, values.get(i));
    }
  }
}
