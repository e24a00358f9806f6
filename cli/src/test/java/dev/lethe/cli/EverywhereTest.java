package dev.lethe.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.cli.rig.Job;
import dev.lethe.cli.rig.Rig;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Location;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Result;
import dev.lethe.core.command.Subject;
import dev.lethe.core.entry.Entry;
import dev.lethe.store.adapter.Adapter;
import dev.lethe.store.adapter.Stores;
import dev.lethe.store.db.Database;
import dev.lethe.store.drill.ClickHouse;
import dev.lethe.store.drill.Faults;
import dev.lethe.store.drill.Neo4j;
import dev.lethe.store.drill.OtherStore;
import dev.lethe.store.drill.PgVector;
import java.nio.file.Path;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** One person in Lethe, pgvector, Neo4j and ClickHouse, erased with the {@code lethe} command. */
@Tag("outside")
@Timeout(400)
class EverywhereTest {
  private static final String ALICE = "alice@example.com";
  private static final String ALIAS = "slack:U024BE7LH";

  private final Deque<AutoCloseable> running = new ConcurrentLinkedDeque<>();
  private final AtomicBoolean crashed = new AtomicBoolean();
  @TempDir Path folder;
  private PgVector postgres;
  private Neo4j neo4j;
  private ClickHouse clickHouse;
  private Rig rig;
  private Path config;

  @BeforeEach
  void start() throws Exception {
    FutureTask<Neo4j> slowest = new FutureTask<>(() -> keep(Neo4j.start(folder.resolve("neo4j"))));
    new Thread(slowest).start();
    try {
      postgres = keep(PgVector.start(folder.resolve("pgvector")));
      clickHouse = keep(ClickHouse.start(folder.resolve("clickhouse")));
      rig = keep(new Rig());
    } finally {
      neo4j = slowest.get();
    }
    postgres.execute(
        "CREATE TABLE memories (id TEXT PRIMARY KEY, owner TEXT, embedding vector(2))");
    register(
        "vectors",
        postgres,
        Map.of("type", "sql", "table", "memories", "subject-column", "owner", "id-column", "id"));
    register("graph", neo4j, Map.of("type", "cognee", "node-set", "user:{subject}"));
    register("inferences", clickHouse, Map.of("type", "tensorzero", "subject-tag", "user_id"));
    config = ConfigFile.write(folder, rig.options());
  }

  @AfterEach
  void stop() throws Exception {
    for (AutoCloseable server : running) {
      server.close();
    }
  }

  @Test
  void withAStoreDownAndACrashMidway_theErasureEndsFinalAndTouchesNobodyElse() throws Exception {
    postgres.execute(
        """
        INSERT INTO memories VALUES ('own', 'Alice@Example.com', '[1,0]'), ('aliased', 'slack:U024BE7LH', '[1,1]'),
          ('recorded', NULL, '[1,2]'), ('bobs', 'bob', '[0,1]'), ('namesakes', 'slack:u024be7lh', '[0,2]')""");
    List<String> herNodes =
        List.of(
            neo4j.cogneeChunk("own", "user:" + ALICE),
            neo4j.cogneeChunk("aliased", "user:" + ALIAS));
    List<String> otherNodes =
        List.of(
            neo4j.cogneeChunk("shared", "user:" + ALICE, "user:bob"),
            neo4j.cogneeChunk("his", "user:bob"));
    clickHouse.inference("hers", UUID.randomUUID(), Map.of("user_id", ALIAS));
    UUID untagged = clickHouse.inference("hers", UUID.randomUUID(), Map.of());
    clickHouse.inference("his", UUID.randomUUID(), Map.of("user_id", "bob"));
    long herRows = clickHouse.rows("hers");
    long hisRows = clickHouse.rows("his");

    crashOnceVectorsAreDeleted();
    Job job = rig.start(2);
    Subject alice = Subject.of(ALICE);
    rig.sendInOrder(
        Command.write(ALICE, Memory.ofText("Allergic to peanuts").withId("m-1")),
        Command.write(ALIAS, Memory.ofText("Works nights")),
        Command.write("bob", Memory.ofText("Likes tea")),
        Command.link(alice, ALIAS),
        Command.lineage(alice, new Location("vectors", List.of("recorded"), "m-1", false)),
        Command.lineage(alice, new Location("warehouse", List.of("w-1"), "recorded", false)),
        Command.lineage(alice, new Location("transcripts", List.of(), null, true)),
        Command.lineage(Subject.of(ALIAS), Location.of("inferences", untagged.toString())));
    assertThat(
            json("footprint", "--subject", ALIAS, "--from", "m-1")
                .get("copies")
                .findValuesAsText("store"))
        .containsExactly("vectors", "warehouse");
    assertThat(json("export", "--subject", ALICE).get("memories").findValuesAsText("text"))
        .containsExactlyInAnyOrder("Allergic to peanuts", "Works nights");

    clickHouse.stop();
    assertThat(lethe("doctor").exits(1).lines())
        .filteredOn(line -> line.get("check").asText().startsWith("store "))
        .extracting(line -> line.get("check").asText() + " " + line.get("status").asText())
        .containsExactly("store graph ok", "store inferences problem", "store vectors ok");
    Supplier<JsonNode> dryRun = () -> json("erase", "--subject", ALICE, "--dry-run").get("stores");
    // Neo4j compiles each query at its first use, which can outlast a preview's patience.
    rig.await("the graph to be counted", () -> dryRun.get().get(0).has("count"));
    JsonNode preview = dryRun.get();
    long inGraph = preview.at("/0/count").asLong();
    assertThat(inGraph).isGreaterThanOrEqualTo(herNodes.size());
    assertThat(preview.at("/1/failure").asText()).contains("no answer");
    assertThat(preview.at("/2/count").asInt()).isEqualTo(3);
    assertThat(vectors()).hasSize(5);

    String checkpoint = job.checkpoint();
    CompletableFuture<Result> asked = rig.client().send(Command.erase(ALICE).withBasis("gdpr-17"));
    job.awaitFailure();
    assertThat(vectors()).containsExactly("bobs", "namesakes");
    assertThat(
            rig.number("SELECT count(*) FROM lethe.visits WHERE store = 'vectors' AND state = ''"))
        .as("deleted and not confirmed")
        .isEqualTo(1);

    rig.hooks().adapter = (name, real) -> real;
    crashed.set(false);
    rig.start(1, checkpoint);
    assertThat(rig.answer(asked).memories()).isEqualTo(2);
    rig.await(
        "the stores that are up",
        () -> rig.number("SELECT count(*) FROM lethe.visits WHERE state <> ''") == 2);

    rig.await(
        "the store that is down",
        () -> rig.number("SELECT count(*) FROM lethe.visits WHERE trouble <> ''") == 1);
    rig.send(Command.write("bob", Memory.ofText("An advert").withPurpose("ads")));
    rig.send(Command.write("bob", Memory.ofText("Written meanwhile")));
    long partial = json("erase", "--subject", "bob", "--purpose", "ads").get("erasure").asLong();
    rig.awaitFinal(partial);
    JsonNode waiting = json("status", "--subject", ALICE);
    assertThat(waiting.get("stage").asText()).isEqualTo("anchored");
    assertThat(waiting.get("blockedBy").asText())
        .contains("store inferences", "no answer")
        .doesNotContain("graph", "vectors");
    assertThat(rig.recall(ALIAS)).isEmpty();

    clickHouse.restart();
    assertThat(clickHouse.rows("hers")).isEqualTo(herRows);
    rig.awaitFinal(waiting.get("erasure").asLong());

    // Asking again, under either id, gives the first erasure's certificate.
    for (String id : List.of(ALICE, ALIAS)) {
      String certificate = json("erase", "--subject", id).get("certificate").asText();
      JsonNode verdict =
          Call.lethe("verify", certificate, "--key", rig.folder().verifierKeys(), "--subject", id)
              .exits(0)
              .lines()
              .get(0);
      assertThat(verdict.get("stage").asText()).isEqualTo("final");
      assertThat(verdict.get("memories").asInt()).isEqualTo(2);
      assertThat(verdict.get("stores"))
          .containsExactlyInAnyOrderElementsOf(
              Call.json(
                  """
          [{"store":"graph","state":"deleted","count":%d},
           {"store":"inferences","state":"deleted","count":%d},
           {"store":"vectors","state":"deleted","count":3},
           {"store":"warehouse","state":"not covered"},
           {"store":"transcripts","state":"shredded"}]"""
                      .formatted(inGraph, herRows)));
    }
    assertThat(clickHouse.rows("hers")).isZero();
    assertThat(herNodes).noneMatch(neo4j::has);
    assertThat(neo4j.cypher("MATCH (n) RETURN properties(n)", Map.of()).toString())
        .doesNotContain(ALICE, ALIAS);

    assertThat(rig.texts("bob")).containsExactly("Likes tea", "Written meanwhile");
    assertThat(vectors()).containsExactly("bobs", "namesakes");
    assertThat(otherNodes).allMatch(neo4j::has);
    assertThat(clickHouse.rows("his")).isEqualTo(hisRows);
    assertThat(rig.entries(Entry.Erased.class)).hasSize(1);
    assertThat(rig.entries(Entry.Confirmed.class)).hasSize(1);
  }

  /** From that moment no task of the job gets a word to the database, and the job dies. */
  private void crashOnceVectorsAreDeleted() {
    rig.hooks()
        .onCommit(
            (real, commit) -> {
              if (crashed.get()) {
                throw new AssertionError("the machine is gone");
              }
              commit.proceed();
            });
    rig.hooks().adapter =
        (name, real) ->
            Faults.around(
                Adapter.class,
                real,
                (method, arguments, call) -> {
                  Object answer = call.proceed();
                  if (name.equals("vectors") && method.equals("erase")) {
                    crashed.set(true);
                  }
                  return answer;
                });
  }

  private <T extends AutoCloseable> T keep(T server) {
    running.push(server);
    return server;
  }

  private void register(String name, OtherStore server, Map<String, String> layout) {
    for (Map<String, String> settings : List.of(server.connection(), layout)) {
      settings.forEach((key, value) -> rig.set(Stores.PREFIX + name + "." + key, value));
    }
  }

  private Call lethe(Object... arguments) {
    return Call.lethe(
        Stream.concat(
                Stream.of(arguments),
                Stream.of("--config", config, "--certificates", folder.resolve("certificates")))
            .toArray());
  }

  private JsonNode json(Object... arguments) {
    return lethe(arguments).exits(0).lines().get(0);
  }

  private List<String> vectors() {
    try (Database db = new Database(postgres::connect, null)) {
      return db.get(tx -> tx.list("SELECT id FROM memories ORDER BY id", row -> row.getString(1)));
    }
  }
}
