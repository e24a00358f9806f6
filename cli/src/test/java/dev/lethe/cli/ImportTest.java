package dev.lethe.cli;

import static dev.lethe.cli.Call.json;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.cli.importing.Import;
import dev.lethe.cli.importing.Part;
import dev.lethe.cli.importing.Source;
import dev.lethe.cli.rig.Rig;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Subject;
import dev.lethe.core.entry.Entry;
import dev.lethe.store.drill.PgVector;
import dev.lethe.store.subject.Memories;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Imports from a real pgvector into one running job. Each test has its own tables and people. */
@Tag("outside")
class ImportTest {
  @TempDir static Path dir;
  private static PgVector source;
  private static Rig rig;

  @BeforeAll
  static void start() throws Exception {
    source = PgVector.start(dir.resolve("source"));
    source.execute(
        """
        CREATE USER importer PASSWORD 'private-password';
        ALTER DEFAULT PRIVILEGES GRANT SELECT ON TABLES TO importer""");
    Files.writeString(dir.resolve("password"), "private-password\r\n");
    rig = new Rig().prepare();
    rig.start(1);
  }

  @AfterAll
  static void stop() {
    rig.close();
    source.close();
  }

  @Test
  void mem0sTable_arrivesBitForBit_withEveryOtherRowAccountedFor_andCertificatesNameTheSource() {
    source.execute(
        """
        CREATE TABLE mem0 (id UUID PRIMARY KEY, vector vector(3), payload JSONB);
        INSERT INTO mem0 SELECT ('00000000-0000-4000-8000-00000000000' || n)::uuid, v::vector, p::jsonb
        FROM (VALUES
          (1, '[0.1,-0,1e-42]', '{"user_id":"Alice@Example.com","data":"Likes \\"tea\\" ☕","price":1.10,
             "created_at":"2025-03-01T02:00:00.123456-08:00","updated_at":null}'),
          (2, NULL, '{"user_id":42,"data":"Numbered"}'),
          (3, '[1,2,3]', '{"agent_id":"helpdesk","data":"Nobody owns this"}'),
          (4, '[1,2,3]', '{"user_id":" ","data":"Nor this"}'),
          (5, '[1,2,3]', NULL),
          (6, '[1,2,3]', '{"user_id":"gone@example.com","data":"Erased earlier"}'),
          (7, '[1,2,3]', '{"user_id":"alice@example.com","data":"Odd","created_at":"yesterday"}')
        ) AS rows (n, v, p)""");
    rig.send(Command.erase("gone@example.com"));

    Call call = lethe("--layout", "Mem0", "--set", "basis=Consent").exits(1);

    assertThat(call.lines().stream().limit(5))
        .map(line -> line.get("id").asText().substring(35) + " " + line.get("outcome").asText())
        .containsExactly("3 rejected", "4 rejected", "5 rejected", "6 refused", "7 rejected");
    assertThat(call.column("code")).startsWith("no-owner", "no-owner", "no-owner");
    assertThat(account(call))
        .isEqualTo(
            json(
                """
                {"source":"postgres/public.mem0","rows":7,"stored":2,"noOwner":3,"refused":1,
                 "rejected":1,"changed":0}"""));
    Memories.Version alice =
        Memories.recall(rig.store(), Subject.of("alice@example.com")).orElseThrow().get(0);
    assertThat(alice.memory().id()).isEqualTo("00000000-0000-4000-8000-000000000001");
    assertThat(alice.memory().text()).isEqualTo("Likes \"tea\" ☕");
    assertThat(alice.memory().embedding())
        .isEqualTo(Memory.ofEmbedding(0.1f, -0f, 1e-42f).embedding());
    assertThat(alice.memory().metadata()).contains("\"price\":1.10").doesNotContain("Likes");
    assertThat(alice.time()).isEqualTo("2025-03-01T10:00:00.123Z");
    assertThat(rig.texts("42")).containsExactly("Numbered");
    assertThat(rig.entries(Entry.Stored.class)).anyMatch(write -> write.basis().equals("consent"));

    long erasure = rig.send(Command.erase("alice@example.com")).certificate();
    rig.awaitFinal(erasure);
    assertThat(rig.entries(Entry.Final.class))
        .filteredOn(entry -> entry.erasure() == erasure)
        .flatMap(Entry.Final::stores)
        .contains(new Entry.Copy("postgres/public.mem0", Entry.Copy.NOT_COVERED, null));
    assertThat(rig.number("SELECT count(*) FROM lethe.clear_subjects")).isZero();
  }

  @Test
  void eachOfLangChainsThreeTables_isRecognised() {
    source.execute(
        """
        CREATE TABLE langchain_pg_collection (uuid UUID PRIMARY KEY, name VARCHAR, cmetadata JSON);
        INSERT INTO langchain_pg_collection VALUES (gen_random_uuid(), 'chat'), (gen_random_uuid(), 'docs');
        CREATE TABLE langchain_pg_embedding (
          id VARCHAR PRIMARY KEY, collection_id UUID, embedding vector, document VARCHAR, cmetadata JSONB);
        INSERT INTO langchain_pg_embedding
        SELECT name, uuid, '[1,2]', 'From ' || name, '{"user_id":"lee"}' FROM langchain_pg_collection;
        CREATE TABLE community (
          uuid UUID PRIMARY KEY, collection_id UUID, embedding vector, document VARCHAR, cmetadata JSON,
          custom_id VARCHAR);
        INSERT INTO community VALUES
          (gen_random_uuid(), NULL, '[3]', 'Old', '{"who":"max","odd":"\\u0000"}', NULL),
          (gen_random_uuid(), NULL, '[3]', 'Ownerless', 'null', NULL);
        CREATE TABLE vectorstore (
          langchain_id UUID PRIMARY KEY, content TEXT, embedding vector(1), user_id TEXT, topic TEXT,
          content_tsv TSVECTOR, langchain_metadata JSON);
        INSERT INTO vectorstore VALUES (gen_random_uuid(), 'New', '[4]', 'noa', 'tea', 'new', '{"a":1}')""");

    lethe("--layout=langchain", "--collection=chat").exits(0);
    Call old = lethe("--layout=langchain", "--table=community", "--subject=cmetadata.who").exits(1);
    lethe("--layout=langchain", "--table=vectorstore").exits(0);

    assertThat(rig.texts("lee")).containsExactly("From chat");
    assertThat(rig.texts("max")).containsExactly("Old");
    assertThat(old.err()).contains("Not importing the columns collection_id, custom_id");
    assertThat(account(old).get("noOwner").asInt()).isOne();
    assertThat(rig.recall("noa").orElseThrow().get(0).metadata())
        .isEqualTo("{\"a\":1,\"topic\":\"tea\",\"user_id\":\"noa\"}");
  }

  @Test
  void namedColumns_ofAPartitionedTableWithOddNames_areImported() {
    source.execute(
        """
        CREATE TABLE "My notes" (no INT, "Who"" ?" TEXT, body TEXT, v halfvec(2), at TIMESTAMP)
          PARTITION BY LIST ("Who"" ?");
        CREATE TABLE notes_1 PARTITION OF "My notes" FOR VALUES IN ('kim');
        CREATE TABLE notes_2 PARTITION OF "My notes" DEFAULT;
        INSERT INTO "My notes" VALUES (1, 'kim', 'Short', '[0.5,2]', '2024-01-01 12:00'),
          (1, 'sam', repeat('long ', 300000), NULL, NULL), (NULL, 'sam', 'No id', NULL, NULL)""");

    Call call =
        lethe(
                "--table=\"My notes\"",
                "--id=no",
                "--subject=Who\" ?",
                "--text=body",
                "--embedding=v",
                "--time=at",
                "--set=tenant=acme",
                "--name=notes")
            .exits(1);

    assertThat(call.column("code")).containsExactly("too-large", "missing-field", "");
    assertThat(call.column("id")).startsWith("1", "");
    Memories.Version kim =
        Memories.recall(rig.store(), Subject.of("acme", "kim")).orElseThrow().get(0);
    assertThat(kim.memory().vector()).containsExactly(0.5f, 2f);
    assertThat(kim.time()).isEqualTo("2024-01-01T12:00:00Z");
  }

  @Test
  void aChoiceThatDoesNotFitTheTable_isRefusedBeforeAnythingIsLogged() {
    source.execute(
        """
        CREATE TABLE twice (id INT, who TEXT, body TEXT);
        INSERT INTO twice VALUES (1, 'pat@example.com', 'a'), (1, 'Pat@example.com', 'b');
        CREATE VIEW window_on_twice AS SELECT * FROM twice;
        CREATE TABLE hidden (id INT, who TEXT, body TEXT);
        ALTER TABLE hidden ENABLE ROW LEVEL SECURITY""");
    String columns = " --id=id --subject=who --text=body";
    Map.of(
            "--table=twice" + columns,
            "1 rows have the id of another",
            "--table=window_on_twice" + columns,
            "has no table",
            "--table=hidden" + columns,
            "row-level security",
            "--table=twice --layout=mem0",
            "not among the table's columns [body, id, who]",
            "--table=twice --id=id",
            "--subject",
            "--table=twice --embedding=body" + columns,
            "not a vector",
            "--table=twice --metadata=who.name" + columns,
            "is not JSON",
            "--table=twice --set=basis=whim" + columns,
            "--set basis",
            "--table=twice --set=subject=all" + columns,
            "--set takes",
            "--layout=chroma",
            "mem0 or langchain")
        .forEach(
            (flags, message) ->
                assertThat(lethe(flags.split(" ", -1)).exits(2).err()).contains(message));
    Call inUrl = Call.lethe("import", "--from", source.postgres().jdbcUrl() + "?password=private");
    assertThat(inUrl.exits(2).err()).contains("--from-password-file").doesNotContain("private");
    assertThat(rig.number("SELECT count(*) FROM lethe.sources WHERE name LIKE '%twice'")).isZero();
  }

  @Test
  void anImportThatIsKilled_leavesNothingInClear_andTheNextSendsOnlyWhatIsMissingOrChanged()
      throws Exception {
    // Nearly empty pages, so that a few thousand rows span many ranges.
    source.execute(
        """
        CREATE TABLE wide (id TEXT PRIMARY KEY, who TEXT, body TEXT) WITH (fillfactor = 10);
        INSERT INTO wide SELECT 'private-id-' || n, nullif('private-person-' || n % 10, 'private-person-0'),
          rpad('private-text-' || n, 400, '.') FROM generate_series(1, 6000) AS n""");
    String[] flags = {"--table=wide", "--id=id", "--subject=who", "--text=body"};
    Path scratch = Files.createDirectory(dir.resolve("scratch"));
    long before = receipts().size();
    try (Child child = Child.logging("debug", scratch, arguments(flags))) {
      rig.await("a receipt", () -> receipts().size() > before || !child.process().isAlive());
      child.process().destroyForcibly().waitFor();
      assertThat(Files.readString(child.err())).contains("Assign", "(256,0)");
      // What the call prints is its answer, and has the ids of the rows that are left out.
      Files.delete(child.out());
    }
    for (Path file :
        Stream.concat(files(scratch).stream(), files(dir.resolve("state")).stream()).toList()) {
      assertThat(new String(Files.readAllBytes(file), ISO_8859_1))
          .as(file.toString())
          .doesNotContain("private-");
    }

    JsonNode resumed = account(lethe(flags).exits(1));
    assertThat(resumed.get("stored").asInt()).isEqualTo(5400);
    assertThat(resumed.get("noOwner").asInt()).isEqualTo(600);
    assertThat(rig.texts("private-person-3")).hasSize(600);

    int writes = rig.entries(Entry.Stored.class).size();
    assertThat(account(lethe(flags))).isEqualTo(resumed);
    assertThat(rig.entries(Entry.Stored.class)).hasSize(writes);

    source.execute("UPDATE wide SET body = 'Corrected' WHERE id = 'private-id-3'");
    assertThat(account(lethe(flags))).isEqualTo(resumed);
    assertThat(rig.entries(Entry.Stored.class).size() - writes).isBetween(1, 600);
    assertThat(rig.texts("private-person-3")).hasSize(600).contains("Corrected");
  }

  @Test
  void aRowThatChangesAfterItWasRead_isNotCountedAsStored() throws Exception {
    source.execute(
        "CREATE TABLE live (id INT, who TEXT, body TEXT); INSERT INTO live VALUES (1, 'uma', 'First')");
    Import job =
        new Import(
            rig.store(),
            new Source(source.postgres().jdbcUrl(), "importer", "private-password"),
            new Import.Choice(
                "live",
                null,
                null,
                Map.of(
                    Part.ID,
                    List.of("id"),
                    Part.SUBJECT,
                    List.of("who"),
                    Part.TEXT,
                    List.of("body")),
                Map.of()));

    Import.Account account =
        job.run(
            "live",
            dir.resolve("state"),
            (done, total) -> {
              rig.await("the row", () -> !rig.texts("uma").isEmpty());
              source.execute("UPDATE live SET body = 'Second'");
            },
            (id, outcome, reason) -> {});

    assertThat(account).isEqualTo(new Import.Account(1, 0, 0, 0, 0, 1));
  }

  @Test
  void aQueryThatFails_endsTheCallWithItsReason() {
    source.execute(
        "CREATE TABLE huge (id INT, who TEXT, v FLOAT8[]); INSERT INTO huge VALUES (1, 'vic', '{1e300}')");

    Call call = lethe("--table=huge", "--id=id", "--subject=who", "--embedding=v").exits(2);

    assertThat(call.err()).contains("lethe: the job has stopped: ERROR: value out of range");
  }

  private static Call lethe(String... flags) {
    return Call.lethe(arguments(flags));
  }

  private static Object[] arguments(String... flags) {
    Stream<String> always =
        Stream.of(
            "import",
            "--from=" + source.postgres().jdbcUrl(),
            "--from-user=importer",
            "--from-password-file=" + dir.resolve("password"),
            "--state=" + dir.resolve("state"),
            "--config=" + ConfigFile.write(dir, rig.options()));
    return Stream.concat(always, Stream.of(flags)).toArray();
  }

  private static JsonNode account(Call call) {
    return call.lines().get(call.lines().size() - 1);
  }

  private static List<File> receipts() {
    return Stream.ofNullable(dir.resolve("state").toFile().listFiles())
        .flatMap(Stream::of)
        .flatMap(folder -> Stream.of(folder.listFiles((parent, file) -> file.endsWith(".json"))))
        .toList();
  }

  private static List<Path> files(Path folder) throws IOException {
    try (Stream<Path> tree = Files.walk(folder)) {
      return tree.filter(Files::isRegularFile).toList();
    }
  }
}
