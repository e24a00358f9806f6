package dev.lethe.store.db;

import static dev.lethe.store.db.Role.AGENT;
import static dev.lethe.store.db.Role.AUDITOR;
import static dev.lethe.store.db.Role.JOB;
import static dev.lethe.store.db.Role.OWNER;
import static dev.lethe.store.db.Role.READER;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.core.command.Stage;
import dev.lethe.core.command.Subject;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.drill.Site;
import dev.lethe.store.drill.Steps;
import dev.lethe.store.restore.Restore;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Logs in as each role, on a database where the job's role stored three people and erased one. */
class RolesTest {
  private static Site site;

  @BeforeAll
  static void runAsTheJob() {
    site = new Site();
    site.role = JOB;
    Steps job = site.start();
    site.write("alice", "one");
    site.write("alice", "two");
    site.write("bob", "three");
    site.write("carol", "four");
    site.erase("carol");
    job.settle();
  }

  @AfterAll
  static void close() {
    site.close();
  }

  @Test
  void theJobsRole_takesAnErasureToFinal() {
    assertThat(site.store().db().get(OWNER::isHeld)).isFalse();
    assertThat(site.status("carol").stage()).isEqualTo(Stage.FINAL);
    assertThat(site.texts("alice")).containsExactly("one", "two");
    assertThat(number(JOB, "SELECT count(*) FROM lethe.memories")).isEqualTo(3);
  }

  @Test
  void everyTableAndView_hasDecidedRights_andBelongsToTheOwner() {
    String sql =
        """
        SELECT c.relname || ' ' || pg_get_userbyid(c.relowner)
        FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE n.nspname = 'lethe' AND c.relkind NOT IN ('i', 'I')""";
    assertThat(strings(OWNER, sql))
        .as("each table needs a rule in Rights")
        .containsExactlyInAnyOrderElementsOf(
            Rights.relations().stream().map(name -> name + " lethe_owner").toList());
    assertThat(as(OWNER, Rights::deviations)).isEmpty();
    assertThat(as(OWNER, Rights::unconfined)).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = "OWNER", mode = EnumSource.Mode.EXCLUDE)
  void theLogAndTheTombstones_cannotBeTakenBack(Role role) {
    denied(
        role,
        "UPDATE lethe.log SET urgent = false",
        "DELETE FROM lethe.log",
        "TRUNCATE lethe.log",
        "DROP TABLE lethe.log CASCADE",
        "UPDATE lethe.bundles SET entries = ''",
        "INSERT INTO lethe.bundles VALUES (gen_random_uuid(), '', '') ON CONFLICT (id) DO UPDATE SET entries = ''",
        "DELETE FROM lethe.bundles",
        "TRUNCATE lethe.bundles",
        "DELETE FROM lethe.subjects",
        "DELETE FROM lethe.final_erasures",
        "ALTER TABLE lethe.keyring DISABLE ROW LEVEL SECURITY",
        "CREATE TABLE lethe.mine (id INT8)",
        "SET ROLE lethe_owner");
  }

  @Test
  void theSweepersFunction_deletesAnAbandonedBundle_andNoPublishedOne() {
    long published = number(JOB, "SELECT count(*) FROM lethe.bundles");
    site.update("INSERT INTO lethe.bundles VALUES (?, '', '')", UUID.randomUUID());
    String sweepAll = "SELECT lethe.delete_unlogged((SELECT array_agg(id) FROM lethe.bundles))";

    denied(READER, sweepAll);
    assertThat(number(JOB, "SELECT count(*) FROM lethe.bundles")).isEqualTo(published + 1);
    assertThat(strings(JOB, sweepAll)).hasSize(1);

    assertThat(number(JOB, "SELECT count(*) FROM lethe.bundles")).isEqualTo(published);
    assertThat(number(JOB, "SELECT count(*) FROM lethe.log")).isEqualTo(published);
  }

  @Test
  void theJobsRole_isRefusedARestoreBeforeAnythingChanges() {
    assertThatThrownBy(() -> Restore.run(site.store(), (done, total) -> {}))
        .hasMessageContaining("only a member of the role lethe_owner can restore");
    assertThat(site.texts("bob")).containsExactly("three");
  }

  @Test
  void theReader_recallsAndProves_butChangesNothing() {
    site.close();
    site.role = READER;
    try {
      assertThat(site.texts("bob")).containsExactly("three");
      assertThat(site.recall("carol")).isEmpty();
      assertThat(site.verdict("carol").stage()).isEqualTo("final");
    } finally {
      site.close();
      site.role = JOB;
    }
    for (String table :
        strings(OWNER, "SELECT tablename FROM pg_tables WHERE schemaname = 'lethe'")) {
      for (Role role : List.of(READER, AUDITOR, AGENT)) {
        denied(
            role, "DELETE FROM lethe." + table, "INSERT INTO lethe." + table + " DEFAULT VALUES");
      }
    }
  }

  @Test
  void theAuditor_countsEverything_butGetsNoCiphertextOrWrappedKey() {
    assertThat(number(AUDITOR, "SELECT count(*) FROM lethe.audit_memories WHERE bytes > 0"))
        .isEqualTo(3);
    assertThat(number(AUDITOR, "SELECT log_size FROM lethe.audit_head"))
        .isEqualTo(number(AUDITOR, "SELECT sum(size) FROM lethe.log"));
    denied(
        AUDITOR,
        "SELECT ciphertext FROM lethe.memories",
        "SELECT ciphertext FROM lethe.own_memories",
        "SELECT sealed FROM lethe.kept",
        "SELECT sealed FROM lethe.notes",
        "SELECT wrapped FROM lethe.keyring",
        "SELECT pepper FROM lethe.head");
    // Whoever shows the auditor another column of bytes has to decide here that it is harmless.
    String visible =
        """
        SELECT DISTINCT column_name FROM information_schema.columns
        WHERE table_schema = 'lethe' AND udt_name LIKE '%bytea'""";
    assertThat(strings(AUDITOR, visible))
        .containsExactlyInAnyOrder(
            "owner",
            "ref",
            "refs",
            "other",
            "notes",
            "entries",
            "results",
            "result",
            "request",
            "confirmation",
            "name",
            "tag");
  }

  @Test
  void anAgent_seesOnlyTheSubjectItDeclares() {
    assertThat(seenByAgent(ref("alice"))).containsExactly(1L, 2L, 0L);
    assertThat(seenByAgent(ref("bob"))).containsExactly(1L, 1L, 0L);
    assertThat(seenByAgent(ref("carol"))).containsExactly(0L, 0L, 1L);
    denied(
        AGENT,
        "SELECT * FROM lethe.memories",
        "SELECT * FROM lethe.audit_keyring",
        "SELECT * FROM lethe.head",
        "SELECT * FROM lethe.bundles");
  }

  @Test
  void anAgentThatDeclaresNobody_seesNothing() {
    for (String declared : Arrays.asList(null, "", Ref.NOBODY.toString(), ref("stranger"))) {
      assertThat(seenByAgent(declared)).containsOnly(0L);
    }
  }

  @Test
  void rightsThatDrifted_areFoundAndSettled() {
    as(OWNER, tx -> tx.update("REVOKE SELECT ON lethe.log FROM lethe_reader"));
    as(OWNER, tx -> tx.update("GRANT SELECT, DELETE ON lethe.log TO PUBLIC"));
    assertThat(as(OWNER, Rights::deviations))
        .map(Rights.Deviation::remedy)
        .contains("REVOKE DELETE ON TABLE lethe.log FROM lethe_job, PUBLIC");

    assertThatThrownBy(() -> Schema.settleRights(site.store().db()))
        .hasMessageContaining("lethe migrate --database-user");
    try (Database owner = new Database(() -> site.connect(OWNER), null)) {
      Schema.settleRights(owner);
    }

    assertThat(as(OWNER, Rights::deviations)).isEmpty();
    assertThat(number(READER, "SELECT count(*) FROM lethe.log")).isPositive();
  }

  /** Returns how many keys, memories and tombstones an agent finds. */
  private static List<Long> seenByAgent(String declared) {
    return as(
        AGENT,
        tx -> {
          if (declared != null) {
            tx.first("SELECT set_config('lethe.subject', ?, true)", row -> 1, declared);
          }
          return List.of(
              tx.number("SELECT count(*) FROM lethe.keyring"),
              tx.number("SELECT count(*) FROM lethe.own_memories"),
              tx.number("SELECT count(*) FROM lethe.subjects WHERE erased"));
        });
  }

  private static String ref(String subject) {
    return site.store().pepper().identify(Subject.of(subject)).ref().toString();
  }

  private static void denied(Role role, String... statements) {
    try (Database db = new Database(() -> site.connect(role), null)) {
      for (String sql : statements) {
        assertThatThrownBy(() -> db.run(tx -> tx.execute(sql)), "%s: %s", role, sql)
            .hasMessageStartingWith("database error 42501");
      }
    }
  }

  private static long number(Role role, String sql) {
    return as(role, tx -> tx.number(sql));
  }

  private static List<String> strings(Role role, String sql) {
    return as(role, tx -> tx.list(sql, row -> row.getString(1)));
  }

  private static <T> T as(Role role, Database.Work<T> work) {
    try (Database db = new Database(() -> site.connect(role), null)) {
      return db.get(work);
    }
  }
}
