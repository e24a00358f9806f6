package dev.lethe.store.db;

import dev.lethe.core.LetheException;
import java.sql.SQLException;
import java.util.Locale;
import org.postgresql.PGConnection;

/** The SQL roles. None can log in: users are made members of them. */
public enum Role {
  /** Owns everything. Only it can migrate, restore, or change the log. */
  OWNER,
  /** The Flink job, and the calls that change something. */
  JOB,
  /** Reads every table. With the vault, it reads memories. */
  READER,
  /** Reads the log and the bookkeeping, but neither ciphertext nor wrapped keys. */
  AUDITOR,
  /** Reads the rows of the one subject that it has declared. */
  AGENT;

  /** Returns the role's name in the database, such as {@code lethe_job}. */
  public String sqlName() {
    return "lethe_" + name().toLowerCase(Locale.ROOT);
  }

  /** Says whether the session has this role's rights. A superuser has those of all. */
  public boolean isHeld(Tx tx) throws SQLException {
    String sql =
        "SELECT count(*) FROM pg_catalog.pg_roles WHERE rolname = ? AND pg_has_role(oid, 'USAGE')";
    return tx.number(sql, sqlName()) > 0;
  }

  /** Creates a user with this role's rights, or gives them and the password to one who exists. */
  public void addUser(Tx tx, String user, String password) throws SQLException {
    PGConnection driver = tx.connection().unwrap(PGConnection.class);
    String quoted = driver.escapeIdentifier(user);
    create(tx, user, quoted);
    tx.execute(
        "ALTER ROLE %s WITH LOGIN PASSWORD '%s'".formatted(quoted, driver.escapeLiteral(password)));
    tx.execute("GRANT %s TO %s".formatted(sqlName(), quoted));
  }

  /** Refuses a user without the owner's rights, who wants to do {@code what}. */
  public static void requireOwner(Database db, String what) {
    if (!db.get(OWNER::isHeld)) {
      throw new LetheException(
          "only a member of the role lethe_owner can %s; name one with --database-user"
              .formatted(what));
    }
  }

  /** Creates the roles that are missing, and makes this session's user an owner. */
  static void createAll(Tx tx) throws SQLException {
    for (Role role : values()) {
      create(tx, role.sqlName(), role.sqlName());
    }
    if (!OWNER.isHeld(tx)) {
      tx.execute("GRANT lethe_owner TO CURRENT_USER");
    }
    String mayCreate = "SELECT has_database_privilege('lethe_owner', current_database(), 'CREATE')";
    if (!tx.first(mayCreate, row -> row.getBoolean(1)).orElseThrow()) {
      String name = tx.first("SELECT current_database()", row -> row.getString(1)).orElseThrow();
      String quoted = tx.connection().unwrap(PGConnection.class).escapeIdentifier(name);
      tx.execute("GRANT CREATE ON DATABASE %s TO lethe_owner".formatted(quoted));
    }
  }

  private static void create(Tx tx, String name, String quoted) throws SQLException {
    if (tx.number("SELECT count(*) FROM pg_catalog.pg_roles WHERE rolname = ?", name) == 0) {
      tx.execute("CREATE ROLE " + quoted);
    }
  }
}
