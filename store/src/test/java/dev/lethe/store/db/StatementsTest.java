package dev.lethe.store.db;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.store.db.SourceSql.Text;
import dev.lethe.store.drill.Site;
import dev.lethe.store.drill.Steps;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.postgresql.core.BaseConnection;
import org.postgresql.jdbc.PreferQueryMode;

/** Holds every statement in the source against CockroachDB's grammar, and the job's rights. */
class StatementsTest {
  private static final Path MIGRATIONS = Path.of("src/main/resources/dev/lethe/schema/common");

  /** How the literals begin that look like SQL and never reach CockroachDB. */
  private static final Map<String, List<String>> NOT_SENT =
      Map.of(
          "BulkLoad", List.of("COPY "),
          "Dialect",
              List.of(
                  "SET enable_",
                  "SET jit",
                  "LOCK TABLE",
                  "SET TRANSACTION ISOLATION LEVEL R",
                  "DELETE FROM lethe.%1$s WHERE ctid"),
          "Rights", List.of("SELECT INSERT"),
          "DatabaseChecks", List.of("GRANT lethe_job TO ", "REVOKE "));

  @Test
  void everyLiteralThatLooksLikeSql_isPartOfACollectedStatement() throws Exception {
    List<String> collected = new ArrayList<>(migrations());
    Statements.forCockroach().forEach(text -> collected.add(text.sql()));

    assertThat(Statements.SOURCE.unaccountedFor(collected))
        .as("add it to Statements.forCockroach, or to NOT_SENT if CockroachDB never gets it")
        .allMatch(
            text ->
                NOT_SENT.getOrDefault(text.file(), List.of()).stream()
                    .anyMatch(text.sql()::startsWith));
    assertThat(collected).hasSizeGreaterThan(90);
  }

  @Test
  void statementsMadeOfParts_areCollectedWhole_andOneThatIsNotFollowedIsReported(@TempDir Path dir)
      throws Exception {
    String java =
        """
        class Sample {
          static final String FROM = " FROM t";
          void a(Tx tx) { b(tx, " WHERE x"); b(tx, " WHERE y"); }
          void b(Tx tx, String where) { tx.list("SELECT 1%s".formatted(Sample.FROM) + where); }
          void c(Tx tx) { for (String t : List.of("p", "q")) tx.update("DELETE FROM " + t); }
          void d(Tx tx) { tx.update(new StringBuilder("UPDATE t SET x = 1").toString()); }
        }""";
    SourceSql sample = new SourceSql(List.of(Files.writeString(dir.resolve("Sample.java"), java)));

    List<String> collected = sample.statements().stream().map(Text::sql).toList();

    assertThat(collected)
        .containsExactly(
            "SELECT 1 FROM t WHERE x", "SELECT 1 FROM t WHERE y", "DELETE FROM p", "DELETE FROM q");
    assertThat(sample.unaccountedFor(collected))
        .map(Text::sql)
        .containsExactly("UPDATE t SET x = 1");
  }

  @Test
  @Tag("outside")
  void everyStatementAndMigration_parsesInCockroachsGrammar_andPostgresqlsOwnDoNot(
      @TempDir Path dir) throws Exception {
    List<String> scripts = new ArrayList<>(migrations());
    Statements.forCockroach().forEach(text -> scripts.add(Statements.asSent(text.sql())));
    List<String> foreign =
        List.of(
            Dialect.POSTGRESQL.lockHead(),
            Files.readString(MIGRATIONS.resolveSibling("postgresql/V1_1__storage.sql")),
            "GRANT SELECT (id) ON lethe.keyring TO lethe_auditor");
    scripts.addAll(foreign);

    Path input = Files.writeString(dir.resolve("input"), String.join("\0", scripts));
    Process parser =
        new ProcessBuilder("go", "run", "-C", "src/test/go", "-buildvcs=false", ".")
            .redirectInput(input.toFile())
            .redirectError(dir.resolve("errors").toFile())
            .start();
    List<String> verdicts = parser.inputReader(UTF_8).lines().toList();

    assertThat(verdicts).as(Files.readString(dir.resolve("errors"))).hasSameSizeAs(scripts);
    Map<String, String> refused = new HashMap<>();
    IntStream.range(0, scripts.size())
        .filter(i -> !verdicts.get(i).equals("ok"))
        .forEach(i -> refused.put(scripts.get(i), verdicts.get(i)));
    assertThat(refused).containsOnlyKeys(foreign);
  }

  @Test
  void everyKeyThatStartsWithANumber_isHashShardedOnCockroach() throws Exception {
    Matcher table =
        Pattern.compile(
                "CREATE TABLE lethe\\.(\\w+) \\(\\s*\\w+\\s+(\\w+)(.*?)\n\\);", Pattern.DOTALL)
            .matcher(String.join("\n", migrations()));
    Map<String, Boolean> sharded = new TreeMap<>();
    while (table.find()) {
      if (table.group(2).equals("INT8")) {
        sharded.put(table.group(1), table.group(3).contains("USING HASH"));
      }
    }

    assertThat(sharded).containsKeys("memories", "keyring", "log", "open_erasures");
    sharded.values().removeIf(Boolean::booleanValue);
    assertThat(sharded)
        .as("these gain a row at each start or rotation")
        .containsOnlyKeys("attempts", "rotations");
  }

  @Test
  @DisabledIfSystemProperty(
      named = "lethe.test.database",
      matches = ".+",
      disabledReason = "it compares the plans of the embedded PostgreSQL")
  void theJob_mayRunAllButARestoresDeletions_withThePlansThatTheOwnerGets() throws Exception {
    List<String> denied = new ArrayList<>();
    try (Site site = new Site();
        Database owner = new Database(() -> site.connect(Role.OWNER), null);
        Database job = new Database(() -> site.connect(Role.JOB), null)) {
      Steps steps = site.start();
      IntStream.range(0, 200).forEach(n -> site.write("person-" + n, "text"));
      IntStream.range(0, 20).forEach(n -> site.erase("person-" + n));
      steps.commit();
      owner.run(tx -> tx.execute("ANALYZE"));
      for (Text text : Statements.forCockroach()) {
        if (text.sql().matches("(?s)[\\s(]*(SELECT|INSERT|UPDATE|DELETE|WITH)\\s.*lethe\\..*")) {
          List<String> ownersPlan = owner.get(tx -> plan(tx, text.sql()));
          try {
            assertThat(job.<List<String>>get(tx -> plan(tx, text.sql())))
                .as(text.sql())
                .isEqualTo(ownersPlan);
          } catch (DatabaseException e) {
            assertThat(e.isDenied()).as(e.getMessage()).isTrue();
            denied.add(text.file() + ": " + text.sql());
          }
        }
      }
    }
    assertThat(denied)
        .isNotEmpty()
        .allMatch(
            line ->
                line.matches(
                    "(?s)((LogReplay|LogTable|ProbeTable|Restore|Sources): DELETE|Severed:) .*"));
  }

  @Test
  @DisabledIfSystemProperty(
      named = "lethe.test.database",
      matches = ".+",
      disabledReason = "it reads the plans of the embedded PostgreSQL")
  void aDeletionBySeveralColumns_looksUpEachKey_evenIfPlannedWhileTheTableWasEmpty() {
    try (Site site = new Site()) {
      Database job = site.start().store().db();
      site.update("ANALYZE");
      for (List<String> form :
          List.of(
              List.of(
                  "memories",
                  "leaf, fence, batch, serial",
                  "?::INT8[], ?::INT8[], ?::INT8[], ?::INT8[]"),
              List.of("ties", "ref, kind, other", "?::BYTEA[], ?::TEXT[], ?::BYTEA[]"),
              List.of("expiries", "due_ms, ref", "?::INT8[], ?::BYTEA[]"))) {
        String sql = Dialect.POSTGRESQL.delete(form.get(0), form.get(1), form.get(2));
        String plan = String.join("\n", job.<List<String>>get(tx -> plan(tx, sql)));
        assertThat(plan)
            .contains("Tid Scan")
            .containsPattern(
                "Index Cond: \\(\\(" + form.get(1).replace(", ", " = .* AND \\(") + " = ");
      }
    }
  }

  private static List<String> plan(Tx tx, String sql) throws SQLException {
    // Only this protocol lets a statement have parameters that nobody binds.
    tx.connection()
        .unwrap(BaseConnection.class)
        .getQueryExecutor()
        .setPreferQueryMode(PreferQueryMode.SIMPLE);
    return tx.list("EXPLAIN (GENERIC_PLAN) " + Statements.asSent(sql), row -> row.getString(1));
  }

  private static List<String> migrations() throws IOException {
    List<String> scripts = new ArrayList<>();
    for (File file : MIGRATIONS.toFile().listFiles()) {
      String sql = Files.readString(file.toPath()).replaceAll("--.*", "");
      for (Map.Entry<String, String> clause : Dialect.COCKROACHDB.clauses().entrySet()) {
        sql = sql.replace("${" + clause.getKey() + "}", clause.getValue());
      }
      scripts.add(sql);
      // To the grammar, a function's body is only a string.
      Pattern.compile("(?s)\\$\\$(.*?)\\$\\$")
          .matcher(sql)
          .results()
          .forEach(body -> scripts.add(body.group(1)));
    }
    return scripts;
  }
}
