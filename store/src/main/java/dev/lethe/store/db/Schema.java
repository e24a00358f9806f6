package dev.lethe.store.db;

import dev.lethe.core.LetheException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.flywaydb.core.Flyway;
import org.postgresql.ds.PGSimpleDataSource;

/** Brings the schema up to this release. */
public final class Schema {
  private static final String LOCATION = "classpath:dev/lethe/schema/";
  private static final List<String> COMMON_VERSIONS = List.of("1");
  private static final List<String> POSTGRESQL_VERSIONS = List.of("1.1");

  private Schema() {}

  /**
   * Applies the migrations that are missing.
   *
   * @throws LetheException if a later release has migrated the database
   */
  public static void migrate(Database db, Connector connector) {
    Set<String> wanted = new HashSet<>(COMMON_VERSIONS);
    List<String> locations = new ArrayList<>(List.of(LOCATION + "common"));
    if (db.get(Tx::dialect) == Dialect.POSTGRESQL) {
      wanted.addAll(POSTGRESQL_VERSIONS);
      locations.add(LOCATION + "postgresql");
    }
    List<String> applied = db.get(Schema::applied);
    if (!wanted.containsAll(applied)) {
      throw new LetheException("the database's schema is newer than this release; upgrade Lethe");
    }
    // Asking first spares every ordinary start the second that Flyway takes to load.
    if (applied.size() < wanted.size()) {
      Flyway.configure(Schema.class.getClassLoader())
          .dataSource(dataSource(connector))
          .schemas("lethe")
          .table("migrations")
          .locations(locations.toArray(String[]::new))
          .failOnMissingLocations(true)
          .load()
          .migrate();
    }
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

  private static PGSimpleDataSource dataSource(Connector connector) {
    return new PGSimpleDataSource() {
      @Override
      public Connection getConnection() throws SQLException {
        return connector.connect();
      }
    };
  }
}
