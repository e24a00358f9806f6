package dev.lethe.store.db;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/** Statements within one transaction. */
public final class Tx {
  private static final int FETCH_ROWS = 2000;

  /** Keeps each statement small, as CockroachDB advises. */
  private static final int ROWS_PER_STATEMENT = 1000;

  /** Far below the time after which the database ends an idle transaction; see {@link Dialect}. */
  private static final Duration MAX_SILENCE = Duration.ofSeconds(1);

  private final Connection connection;
  private final Dialect dialect;
  private boolean streaming;
  private long sentAtNanos = System.nanoTime();

  public Tx(Connection connection, Dialect dialect) {
    this.connection = connection;
    this.dialect = dialect;
  }

  /** Reads one row. */
  public interface Reader<T> {
    T read(ResultSet row) throws SQLException;
  }

  /** Handles one row. */
  public interface Visitor {
    void visit(ResultSet row) throws SQLException;
  }

  public Connection connection() {
    return connection;
  }

  public Dialect dialect() {
    return dialect;
  }

  /** Shows the database that work which needs no statements is still going on. */
  public void keepAlive() throws SQLException {
    if (System.nanoTime() - sentAtNanos > MAX_SILENCE.toNanos()) {
      number("SELECT 1");
    }
  }

  /** Returns the number of rows changed. */
  public int update(String sql, Object... arguments) throws SQLException {
    try (PreparedStatement statement = prepare(sql, arguments)) {
      return statement.executeUpdate();
    }
  }

  /** Runs a statement once for each list of arguments, without waiting for each answer. */
  public void updateEach(String sql, List<Object[]> argumentLists) throws SQLException {
    if (argumentLists.isEmpty()) {
      return;
    }
    try (PreparedStatement statement = prepare(sql)) {
      for (Object[] arguments : argumentLists) {
        bind(statement, arguments).addBatch();
      }
      statement.executeBatch();
    }
  }

  /** Streams the rows of a query. The visitor may run no statement, as CockroachDB would refuse. */
  public void forEach(String sql, Visitor visitor, Object... arguments) throws SQLException {
    try (PreparedStatement statement = prepare(sql, arguments)) {
      statement.setFetchSize(FETCH_ROWS);
      try (ResultSet rows = statement.executeQuery()) {
        streaming = true;
        while (rows.next()) {
          visitor.visit(rows);
        }
      } finally {
        streaming = false;
      }
    }
  }

  public <T> List<T> list(String sql, Reader<T> reader, Object... arguments) throws SQLException {
    List<T> values = new ArrayList<>();
    try (PreparedStatement statement = prepare(sql, arguments);
        ResultSet rows = statement.executeQuery()) {
      while (rows.next()) {
        values.add(reader.read(rows));
      }
    }
    return values;
  }

  public <T> Optional<T> first(String sql, Reader<T> reader, Object... arguments)
      throws SQLException {
    return list(sql, reader, arguments).stream().findFirst();
  }

  /** Returns the one number that a query selects, or 0 for none. */
  public long number(String sql, Object... arguments) throws SQLException {
    return first(sql, row -> row.getLong(1), arguments).orElse(0L);
  }

  /** Runs a statement whose parameters are arrays, one for each column of {@code items}. */
  @SafeVarargs
  public final <T> int updateAll(String sql, Collection<T> items, Column<T>... columns)
      throws SQLException {
    int changed = 0;
    for (List<T> slice : slices(items, ROWS_PER_STATEMENT)) {
      changed += update(sql, arrays(slice, columns));
    }
    return changed;
  }

  /**
   * As {@link #updateAll}. An upsert searches the index twice, so the items that are known to be
   * new get a plain insert.
   */
  @SafeVarargs
  public final <T> void upsertAll(
      String insert, String upsert, Predicate<T> isNew, List<T> items, Column<T>... columns)
      throws SQLException {
    updateAll(insert, items.stream().filter(isNew).toList(), columns);
    updateAll(upsert, items.stream().filter(isNew.negate()).toList(), columns);
  }

  /** Runs a query whose parameters are arrays, one for each column of {@code items}. */
  @SafeVarargs
  public final <T, R> List<R> listAll(
      String sql, Reader<R> reader, Collection<T> items, Column<T>... columns) throws SQLException {
    List<R> values = new ArrayList<>();
    for (List<T> slice : slices(items, ROWS_PER_STATEMENT)) {
      values.addAll(list(sql, reader, arrays(slice, columns)));
    }
    return values;
  }

  /** As {@link #listAll}, but streams the rows. */
  @SafeVarargs
  public final <T> void forAll(
      String sql, Visitor visitor, Collection<T> items, Column<T>... columns) throws SQLException {
    for (List<T> slice : slices(items, ROWS_PER_STATEMENT)) {
      forEach(sql, visitor, arrays(slice, columns));
    }
  }

  /** Cuts a collection into lists of at most {@code size}. */
  public static <T> List<List<T>> slices(Collection<T> items, int size) {
    if (items.isEmpty()) {
      return List.of();
    }
    List<T> all = List.copyOf(items);
    List<List<T>> slices = new ArrayList<>();
    for (int from = 0; from < all.size(); from += size) {
      slices.add(all.subList(from, Math.min(all.size(), from + size)));
    }
    return slices;
  }

  /**
   * Cuts a collection into lists that fit a statement and weigh at most {@code limit}, or hold one.
   */
  public static <T> List<List<T>> slices(
      Collection<T> items, ToLongFunction<T> weight, long limit) {
    List<List<T>> slices = new ArrayList<>();
    List<T> slice = new ArrayList<>();
    long load = 0;
    for (T item : items) {
      load += weight.applyAsLong(item);
      if (slices.isEmpty() || load > limit || slice.size() == ROWS_PER_STATEMENT) {
        slice = new ArrayList<>();
        slices.add(slice);
        load = weight.applyAsLong(item);
      }
      slice.add(item);
    }
    return slices;
  }

  /** Reads an {@code INT8[]} column. */
  public static List<Long> longs(ResultSet row, int column) throws SQLException {
    return List.of((Long[]) row.getArray(column).getArray());
  }

  void execute(String sql) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(sql);
    }
  }

  private static <T> Object[] arrays(List<T> slice, Column<T>[] columns) {
    return Arrays.stream(columns).map(column -> column.of(slice)).toArray();
  }

  private PreparedStatement prepare(String sql, Object... arguments) throws SQLException {
    if (streaming) {
      throw new IllegalStateException("a statement was run while a result was being streamed");
    }
    sentAtNanos = System.nanoTime();
    return bind(connection.prepareStatement(sql), arguments);
  }

  private static PreparedStatement bind(PreparedStatement statement, Object[] arguments)
      throws SQLException {
    for (int i = 0; i < arguments.length; i++) {
      statement.setObject(i + 1, arguments[i]);
    }
    return statement;
  }
}
