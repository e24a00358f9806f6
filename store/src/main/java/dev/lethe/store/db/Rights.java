package dev.lethe.store.db;

import static dev.lethe.store.db.Role.AGENT;
import static dev.lethe.store.db.Role.AUDITOR;
import static dev.lethe.store.db.Role.JOB;
import static dev.lethe.store.db.Role.READER;

import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Who may do what with each table and view. One that is not listed is the owner's alone. */
public final class Rights {
  private static final String READ = "SELECT";
  private static final String APPEND = "SELECT INSERT";
  private static final String KEEP = "SELECT INSERT UPDATE";
  private static final String QUEUE = "SELECT INSERT DELETE";
  private static final String CHANGE = "SELECT INSERT UPDATE DELETE";
  private static final List<Role> GRANTEES = List.of(JOB, READER, AUDITOR, AGENT);

  /** What the job may do with a table or view, and who else may read it. */
  private record Rule(String relation, String job, List<Role> readers) {
    boolean allows(Role role, String privilege) {
      return role == JOB
          ? job.contains(privilege)
          : privilege.equals(READ) && readers.contains(role);
    }
  }

  private static final Map<String, Rule> RULES =
      Stream.of(
              // These hold ciphertext or wrapped keys.
              rule("head", KEEP, READER),
              rule("keyring", CHANGE, READER, AGENT),
              rule("memories", QUEUE, READER),
              rule("kept", QUEUE, READER),
              rule("notes", QUEUE, READER),
              // These are the log and what it proves, so only a restore takes anything out.
              rule("log", APPEND, READER, AUDITOR),
              rule("bundles", APPEND, READER, AUDITOR),
              rule("requests", KEEP, READER, AUDITOR),
              rule("final_erasures", APPEND, READER, AUDITOR),
              rule("sources", APPEND, READER, AUDITOR),
              rule("subjects", KEEP, READER, AUDITOR, AGENT),
              rule("open_erasures", CHANGE, READER, AUDITOR),
              rule("ties", QUEUE, READER, AUDITOR),
              rule("bars", KEEP, READER, AUDITOR),
              rule("deferrals", QUEUE, READER, AUDITOR),
              rule("errands", QUEUE, READER, AUDITOR),
              rule("visits", CHANGE, READER, AUDITOR),
              rule("open_probes", QUEUE, READER, AUDITOR),
              rule("probes", KEEP, READER, AUDITOR),
              rule("expiries", QUEUE, READER, AUDITOR),
              rule("notices", QUEUE, READER, AUDITOR),
              rule("clear_subjects", APPEND, READER, AUDITOR),
              rule("attempts", KEEP, READER, AUDITOR),
              rule("offsets", CHANGE, READER, AUDITOR),
              rule("owned_topics", APPEND, READER, AUDITOR),
              rule("progress", KEEP, READER, AUDITOR),
              rule("rotations", KEEP, READER, AUDITOR),
              rule("dirty", CHANGE, READER, AUDITOR),
              rule("staged", QUEUE, READER, AUDITOR),
              rule("shredded", CHANGE, READER, AUDITOR),
              rule("replaced", QUEUE, READER, AUDITOR),
              rule("severed", "", READER, AUDITOR),
              rule("migrations", READ, READER, AUDITOR),
              rule("audit_head", READ, READER, AUDITOR),
              rule("audit_keyring", READ, READER, AUDITOR),
              rule("audit_memories", READ, READER, AUDITOR),
              rule("own_memories", "", AGENT))
          .collect(Collectors.toUnmodifiableMap(Rule::relation, rule -> rule));

  private Rights() {}

  /**
   * A right that a role lacks and needs, or has and must not.
   *
   * @param object such as {@code TABLE lethe.log}
   */
  public record Deviation(Role role, String privilege, String object, boolean lacking) {
    /** Returns the statement that puts it right. */
    public String remedy() {
      return lacking
          ? "GRANT %s ON %s TO %s".formatted(privilege, object, role.sqlName())
          : "REVOKE %s ON %s FROM %s, PUBLIC".formatted(privilege, object, role.sqlName());
    }
  }

  /** Returns the tables and views whose rights are decided. */
  public static Set<String> relations() {
    return RULES.keySet();
  }

  /** Compares the rights that the roles have, by whatever path, with those they should have. */
  public static List<Deviation> deviations(Tx tx) throws SQLException {
    List<Deviation> found = new ArrayList<>();
    for (Role role : GRANTEES) {
      if (!isTrue(tx, "SELECT has_schema_privilege(?::TEXT, 'lethe', 'USAGE')", role)) {
        found.add(new Deviation(role, "USAGE", "SCHEMA lethe", true));
      }
      String maySweep =
          """
          SELECT has_function_privilege(?::TEXT, p.oid, 'EXECUTE')
          FROM pg_catalog.pg_proc p JOIN pg_catalog.pg_namespace n ON n.oid = p.pronamespace
          WHERE n.nspname = 'lethe' AND p.proname = 'delete_unlogged'""";
      if (isTrue(tx, maySweep, role) != (role == JOB)) {
        found.add(
            new Deviation(role, "EXECUTE", "FUNCTION lethe.delete_unlogged(UUID[])", role == JOB));
      }
      found.addAll(onRelations(tx, role, role.sqlName()));
    }
    return found;
  }

  /** Compares the rights that a user or role has on tables and views with those of {@code role}. */
  public static List<Deviation> onRelations(Tx tx, Role role, String holder) throws SQLException {
    // CockroachDB has no TRUNCATE privilege, and answers for DELETE when asked.
    String privileges = tx.dialect() == Dialect.POSTGRESQL ? CHANGE + " TRUNCATE" : CHANGE;
    List<Deviation> found = new ArrayList<>();
    tx.forEach(
        """
        SELECT c.relname, p.privilege, has_table_privilege(?::TEXT, c.oid, p.privilege)
        FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
        CROSS JOIN unnest(?::TEXT[]) AS p (privilege)
        WHERE n.nspname = 'lethe' AND c.relkind IN ('r', 'v') ORDER BY 1, 2""",
        row -> {
          Rule rule = RULES.get(row.getString(1));
          String privilege = row.getString(2);
          if (rule != null && rule.allows(role, privilege) != row.getBoolean(3)) {
            String object = "TABLE lethe." + rule.relation();
            found.add(new Deviation(role, privilege, object, !row.getBoolean(3)));
          }
        },
        holder,
        privileges.split(" ", -1));
    return found;
  }

  /** Returns the tables that agents may read and whose rows no policy filters. */
  public static List<String> unconfined(Tx tx) throws SQLException {
    return tx.list(
        """
        SELECT c.relname
        FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
        WHERE n.nspname = 'lethe' AND c.relkind = 'r'
          AND has_table_privilege('lethe_agent', c.oid, 'SELECT')
          AND NOT (c.relrowsecurity AND EXISTS (
            SELECT 1 FROM pg_catalog.pg_policies p WHERE p.schemaname = 'lethe'
              AND p.tablename = c.relname AND p.policyname = 'declared_subject'))
        ORDER BY 1""",
        row -> row.getString(1));
  }

  /** Grants and revokes only what differs, so that a running job never lacks a right. */
  static void settle(Tx tx) throws SQLException {
    // Twice, since revoking from PUBLIC can take away a right that a role had only through it.
    for (boolean lacking : List.of(false, true)) {
      for (Deviation deviation : deviations(tx)) {
        if (deviation.lacking() == lacking) {
          tx.execute(deviation.remedy());
        }
      }
    }
  }

  private static boolean isTrue(Tx tx, String sql, Role role) throws SQLException {
    return tx.first(sql, row -> row.getBoolean(1), role.sqlName()).orElse(false);
  }

  private static Rule rule(String relation, String job, Role... readers) {
    return new Rule(relation, job, List.of(readers));
  }
}
