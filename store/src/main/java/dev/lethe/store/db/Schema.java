package dev.lethe.store.db;

import dev.lethe.core.LetheException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.flywaydb.core.Flyway;
import org.postgresql.ds.PGSimpleDataSource;

/** Brings the schema, the roles and their rights up to this release. */
public final class Schema {
  private static final String LOCATION = "classpath:dev/lethe/schema/";
  private static final List<String> COMMON_VERSIONS = List.of("1", "2", "3");
  private static final List<String> POSTGRESQL_VERSIONS = List.of("1.1", "3.1");

  private Schema() {}

  /**
   * Applies the migrations that are missing, and returns their versions. Any role may call it when
   * none is.
   *
   * @throws LetheException if a later release has migrated the database
   */
  public static List<String> migrate(Database db, Connector connector) {
    // Asking first spares every ordinary start the second that Flyway takes to load.
    List<String> missing = db.get(Schema::missing);
    if (!missing.isEmpty()) {
      becomeOwner(db);
      Dialect server = db.get(Schema::server);
      Flyway.configure(Schema.class.getClassLoader())
          .dataSource(asOwner(connector))
          .schemas("lethe")
          .table("migrations")
          .locations(
              server == Dialect.POSTGRESQL
                  ? new String[] {LOCATION + "common", LOCATION + "postgresql"}
                  : new String[] {LOCATION + "common"})
          .placeholders(server.clauses())
          .failOnMissingLocations(true)
          .load()
          .migrate();
      db.run(Rights::settle);
    }
    return missing;
  }

  /** Gives the roles the rights that they should have, and no others. */
  public static void settleRights(Database db) {
    becomeOwner(db);
    db.run(Rights::settle);
  }

  /** Has a multi-region CockroachDB keep each row of ciphertext in the region that wrote it. */
  public static void makeRegional(Database db) {
    if (db.get(Schema::server) != Dialect.COCKROACHDB) {
      throw new LetheException("only CockroachDB has REGIONAL BY ROW tables");
    }
    db.run(tx -> tx.execute("ALTER TABLE lethe.memories SET LOCALITY REGIONAL BY ROW"));
  }

  /**
   * Returns the versions of the migrations that the database lacks.
   *
   * @throws LetheException if a later release has migrated it
   */
  public static List<String> missing(Tx tx) throws SQLException {
    List<String> wanted = new ArrayList<>(COMMON_VERSIONS);
    if (server(tx) == Dialect.POSTGRESQL) {
      wanted.addAll(POSTGRESQL_VERSIONS);
    }
    List<String> applied = applied(tx);
    if (!wanted.containsAll(applied)) {
      throw new LetheException("the database's schema is newer than this release; upgrade Lethe");
    }
    return wanted.stream().filter(version -> !applied.contains(version)).sorted().toList();
  }

  /** Says whether the tables exist. */
  public static boolean exists(Tx tx) throws SQLException {
    return hasTable(tx, "head");
  }

  private static List<String> applied(Tx tx) throws SQLException {
    if (!hasTable(tx, "migrations")) {
      return List.of();
    }
    return tx.list(
        "SELECT version FROM lethe.migrations WHERE success AND version IS NOT NULL",
        row -> row.getString(1));
  }

  private static boolean hasTable(Tx tx, String table) throws SQLException {
    String sql =
        "SELECT count(*) FROM pg_catalog.pg_tables WHERE schemaname = 'lethe' AND tablename = ?";
    return tx.number(sql, table) > 0;
  }

  /** A dialect can be forced on Lethe's statements, but the schema has to suit the real server. */
  private static Dialect server(Tx tx) throws SQLException {
    return Dialect.of(tx.connection());
  }

  private static void becomeOwner(Database db) {
    try {
      db.run(Role::createAll);
    } catch (DatabaseException e) {
      if (!e.isDenied()) {
        throw e;
      }
      throw new LetheException(
          "this database user cannot set up the schema. Run `lethe migrate --database-user USER`"
              + " with the database's owner, who needs CREATEROLE the first time",
          e);
    }
  }

  /** Whoever migrates, the tables belong to the role. */
  private static PGSimpleDataSource asOwner(Connector connector) {
    return new PGSimpleDataSource() {
      @Override
      public Connection getConnection() throws SQLException {
        Connection connection = connector.connect();
        try (Statement statement = connection.createStatement()) {
          statement.execute("SET ROLE lethe_owner");
          return connection;
        } catch (SQLException e) {
          connection.close();
          throw e;
        }
      }
    };
  }
}
