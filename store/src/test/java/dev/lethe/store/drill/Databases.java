package dev.lethe.store.drill;

import dev.lethe.core.crypto.Primitives;
import dev.lethe.embedded.Postgres;
import dev.lethe.store.db.Connector;
import dev.lethe.store.db.Database;
import dev.lethe.store.db.Dialect;
import dev.lethe.store.db.Role;
import dev.lethe.store.db.Schema;
import dev.lethe.store.db.Tx;
import java.nio.file.Path;
import java.sql.Array;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import org.postgresql.ds.PGSimpleDataSource;

/**
 * The drills' database server: an embedded PostgreSQL, or the server whose JDBC URL is in the
 * system property {@code lethe.test.database}. That URL logs in as an administrator.
 */
final class Databases implements AutoCloseable {
  /** Keeps this run's databases and users apart from all else on the server. */
  private final String prefix =
      "lethe_drill_" + HexFormat.of().formatHex(Primitives.random(4)) + "_";

  private final String password = "it's " + UUID.randomUUID();
  private final List<String> created = new ArrayList<>();
  private final Set<String> users = new HashSet<>();
  private final Postgres embedded;
  private final String url;

  Databases(Path folder) {
    String given = System.getProperty("lethe.test.database", "");
    // Autovacuum would change the statistics behind a plan at a moment of its own choosing.
    Map<String, String> settings = Map.of("fsync", "off", "autovacuum", "off");
    embedded = given.isEmpty() ? Postgres.start(folder, 0, settings) : null;
    url =
        embedded == null
            ? given
            : embedded.jdbcUrl() + "?user=" + embedded.user() + "&password=" + embedded.password();
  }

  /** Creates an empty database and returns its name. */
  String create() {
    return create("");
  }

  /**
   * Copies a database and returns the copy's name. Its sessions may be ended, and connect again.
   */
  String copy(String from) {
    if (embedded != null) {
      execute(
          "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = '" + from + "'");
      return create(" TEMPLATE " + from);
    }
    // CockroachDB has no templates.
    String to = create();
    Connector target = () -> connect(to, Role.OWNER);
    try (Database source = new Database(() -> connect(from, Role.OWNER), null);
        Database copy = new Database(target, null)) {
      Schema.migrate(copy, target);
      source.get(Databases::rows).forEach((table, rows) -> copy.run(tx -> insert(tx, table, rows)));
    }
    return to;
  }

  /** Logs in as a user who has only this role. The owner is the server's administrator. */
  synchronized Connection connect(String database, Role role) throws SQLException {
    PGSimpleDataSource source = administrator();
    source.setDatabaseName(database);
    if (role != Role.OWNER) {
      String user = prefix + role.sqlName();
      if (!users.contains(user)) {
        try (Database db = new Database(source::getConnection, null)) {
          db.run(tx -> role.addUser(tx, user, password));
        }
        users.add(user);
      }
      source.setUser(user);
      source.setPassword(password);
      source.setSslCert("");
      source.setSslKey("");
    }
    return source.getConnection();
  }

  /** Returns the write-ahead log, if the server's files are in reach. */
  Optional<Path> wal() {
    return Optional.ofNullable(embedded).map(server -> server.dataDir().resolve("pg_wal"));
  }

  @Override
  public void close() {
    if (embedded != null) {
      embedded.close();
      return;
    }
    try (Database db = new Database(administrator()::getConnection, null)) {
      String anyway = db.get(Tx::dialect) == Dialect.COCKROACHDB ? " CASCADE" : " WITH (FORCE)";
      created.forEach(name -> execute("DROP DATABASE " + name + anyway));
    }
    users.forEach(user -> execute("DROP ROLE " + user));
  }

  private synchronized String create(String options) {
    String name = prefix + created.size();
    execute("CREATE DATABASE " + name + options);
    created.add(name);
    return name;
  }

  private static Map<String, List<Object[]>> rows(Tx tx) throws SQLException {
    Map<String, List<Object[]>> tables = new HashMap<>();
    String names =
        "SELECT tablename FROM pg_tables WHERE schemaname = 'lethe' AND tablename <> 'migrations'";
    for (String table : tx.list(names, row -> row.getString(1))) {
      tables.put(table, tx.list("SELECT * FROM lethe." + table, Databases::values));
    }
    return tables;
  }

  private static Object[] values(ResultSet row) throws SQLException {
    Object[] values = new Object[row.getMetaData().getColumnCount()];
    for (int i = 0; i < values.length; i++) {
      Object value = row.getObject(i + 1);
      values[i] = value instanceof Array array ? array.getArray() : value;
    }
    return values;
  }

  private static void insert(Tx tx, String table, List<Object[]> rows) throws SQLException {
    if (!rows.isEmpty()) {
      String marks = String.join(", ", Collections.nCopies(rows.get(0).length, "?"));
      tx.updateEach("INSERT INTO lethe." + table + " VALUES (" + marks + ")", rows);
    }
  }

  private void execute(String sql) {
    Sql.execute(administrator()::getConnection, sql);
  }

  private PGSimpleDataSource administrator() {
    PGSimpleDataSource source = new PGSimpleDataSource();
    source.setUrl(url);
    return source;
  }
}
