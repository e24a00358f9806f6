package dev.lethe.store.adapter;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.store.drill.Neo4j;
import dev.lethe.store.drill.OtherStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("outside")
class GraphAdapterTest {
  private static Neo4j neo4j;

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    neo4j = Neo4j.start(folder);
    neo4j.cypher("CREATE (:Note {id: 'first', about: 'nobody', org: ''})", Map.of());
  }

  @AfterAll
  static void stop() {
    neo4j.close();
  }

  private static String one(String cypher, Map<String, ?> parameters) {
    return neo4j.cypher(cypher, parameters).path(0).toString();
  }

  abstract static class Nodes extends AdapterContract {
    @Override
    protected OtherStore server() {
      return neo4j;
    }

    @Override
    protected boolean has(String record) {
      return neo4j.has(record);
    }
  }

  @Nested
  class Plain extends Nodes {
    @Override
    protected Map<String, String> layout(boolean withTenants) {
      Map<String, String> settings =
          new HashMap<>(
              Map.of(
                  "type", "neo4j",
                  "label", "Note",
                  "subject-property", "about",
                  "id-property", "id"));
      if (withTenants) {
        settings.put("tenant-property", "org");
      }
      return settings;
    }

    @Override
    protected Map<String, String> nowhere() {
      return Map.of("label", "Notes");
    }

    @Override
    protected String put(String tenant, String person) {
      return note(tenant, person);
    }

    private String note(String tenant, Object about) {
      String id = UUID.randomUUID().toString();
      Map<String, Object> properties = new HashMap<>(Map.of("id", id, "org", tenant));
      properties.put("about", about);
      neo4j.cypher("CREATE (:Note $properties)", Map.of("properties", properties));
      return id;
    }

    @Test
    void aSharedNode_losesOnlyThePersonAndGoesWithTheLastOfThem() {
      String shared = note("", List.of(41, 42));
      assertErases(adapter(), person("", "42"), List.of(note("", 42)), List.of(shared));
      assertThat(one("MATCH (n {id: $id}) RETURN n.about", Map.of("id", shared)))
          .isEqualTo("[[41]]");
      assertErases(adapter(), person("", "41"), List.of(shared), List.of());
    }

    @Test
    void twoPeopleErasedAtOnce_doNotLeaveTheirNodesToEachOther() {
      List<String> both = List.of(mark + "a", mark + "b");
      neo4j.cypher(
          "UNWIND range(1, 500) AS i CREATE (:Note {id: $id, about: $both})",
          Map.of("id", mark, "both", both));
      both.stream()
          .map(
              id ->
                  CompletableFuture.runAsync(
                      () -> adapter().erase(person("", id)), task -> new Thread(task).start()))
          .toList()
          .forEach(CompletableFuture::join);
      assertThat(has(mark)).isFalse();
    }

    @Test
    void aMisspeltProperty_isAnErrorAndNotZero() {
      assertFails(adapter(Map.of("subject-property", "abuot")));
    }

    @Test
    void whileTheServerIsDown_everyCallFails() {
      assertOutlastsAnOutage();
    }
  }

  @Nested
  class Cognee extends Nodes {
    @Override
    protected Map<String, String> layout(boolean withTenants) {
      return Map.of(
          "type",
          "cognee",
          "node-set",
          withTenants ? "user:{tenant}/{subject}" : "user:/{subject}");
    }

    @Override
    protected Map<String, String> nowhere() {
      return Map.of("database", "nowhere");
    }

    @Override
    protected String put(String tenant, String person) {
      return person == null
          ? neo4j.cogneeChunk("text")
          : neo4j.cogneeChunk("text", "user:" + tenant + "/" + person);
    }

    @Test
    void anotherPersonsSet_keepsANodeAndATopicsDoesNot() {
      String ann = "user:/ann" + mark;
      String bob = "user:/bob" + mark;
      String own = neo4j.cogneeChunk("hers", ann, "support");
      String shared = neo4j.cogneeChunk("theirs", ann, bob);
      neo4j.cypher(
          """
          MATCH (n:DocumentChunk) WHERE n.id IN $ids SET n.source_node_set = $sets
          CREATE (:__Node__:TextSummary {id: 'summary ' + n.id})-[:made_from]->(n)
          """,
          Map.of("ids", List.of(own, shared), "sets", ann + ", " + bob));
      Target target = person("", "ann" + mark);

      assertThat(adapter().preview(target).byPlace())
          .isEqualTo(Map.of("nodes", 3L, "tags on shared nodes", 1L));
      assertErases(
          adapter(),
          target,
          List.of(own, "summary " + own, "set " + ann),
          List.of(shared, "summary " + shared, "set " + bob, "set support"));
      assertThat(
              one(
                  "MATCH (n {id: $id}) RETURN properties(n), [(n)-->(s) | s.name]",
                  Map.of("id", shared)))
          .contains("theirs", bob)
          .doesNotContain(ann, "lethe");
    }

    @Test
    void afterACrash_nodesThatOnlyAnEdgeTiesToThePersonAreStillFound() throws IOException {
      neo4j.cypher(
          """
          CREATE (s:__Node__:NodeSet {id: $id, name: $name})
          WITH s UNWIND range(1, 1200) AS i
          CREATE (:__Node__:Entity {id: $id})-[:belongs_to_set]->(s)
          """,
          Map.of("id", mark, "name", "user:/" + mark));
      Target target = person("", mark);
      try (Cutter cutter = new Cutter(neo4j)) {
        assertThatThrownBy(() -> adapter(Map.of("url", cutter.url())).erase(target))
            .hasMessageContaining("503");
      }
      assertThat(adapter().confirm(target).total()).isEqualTo(201);
      assertErases(adapter(), target, List.of(mark), List.of());
    }

    @Test
    void aTenantThatHoldsTheSeparator_isRefused() {
      put("a", "b/" + mark);
      assertThatThrownBy(() -> adapter().erase(person("a/b", mark)))
          .hasMessageContaining("separator");
    }
  }
}
