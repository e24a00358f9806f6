package dev.lethe.store.drill;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.UUID;

/** Neo4j's community server with a password, as {@code neo4j-server} on PATH runs it. */
public final class Neo4j extends HttpChild {
  private static final ObjectMapper JSON = new ObjectMapper();

  private boolean hasPassword;

  private Neo4j(Path folder) throws IOException {
    super(folder, "neo4j", "neo4j-server", "--home-dir=" + folder, "--config-dir=" + folder);
    Files.writeString(
        folder.resolve("neo4j.conf"),
        """
        server.default_listen_address=127.0.0.1
        server.http.enabled=true
        server.http.listen_address=127.0.0.1:%d
        server.bolt.enabled=true
        server.bolt.listen_address=127.0.0.1:0
        server.memory.pagecache.size=32m
        db.tx_log.preallocate=false
        dbms.usage_report.enabled=false
        dbms.security.auth_enabled=true
        """
            .formatted(port));
  }

  public static Neo4j start(Path folder) throws IOException {
    Neo4j server = new Neo4j(folder.toAbsolutePath());
    server.restart();
    return server;
  }

  /** Runs a statement and returns its rows, each an array. */
  public JsonNode cypher(String statement, Map<String, ?> parameters) {
    return run("neo4j", PASSWORD, statement, parameters);
  }

  /** Adds a chunk of text to some sets, with a property and edges as Cognee does. */
  public String cogneeChunk(String text, String... sets) {
    String id = UUID.randomUUID().toString();
    cypher(
        """
        CREATE (n:__Node__:DocumentChunk {id: $id, text: $text, belongs_to_set: $sets})
        FOREACH (name IN $sets |
          MERGE (s:__Node__:NodeSet {id: 'set ' + name, name: name})
          CREATE (n)-[:belongs_to_set]->(s))
        """,
        Map.of("id", id, "text", text, "sets", sets));
    return id;
  }

  /** Says whether a node has this {@code id}. */
  public boolean has(String id) {
    return !cypher("MATCH (n {id: $id}) RETURN 1", Map.of("id", id)).isEmpty();
  }

  @Override
  void probe() {
    if (!hasPassword) {
      String change = "ALTER CURRENT USER SET PASSWORD FROM 'neo4j' TO $new";
      run("system", "neo4j", change, Map.of("new", PASSWORD));
      hasPassword = true;
    }
    cypher("RETURN 1", Map.of());
  }

  private JsonNode run(String database, String password, String statement, Map<String, ?> values) {
    JsonNode request = JSON.valueToTree(Map.of("statement", statement, "parameters", values));
    try {
      JsonNode answer =
          JSON.readTree(post("/db/" + database + "/query/v2", password, request.toString()));
      if (answer.has("errors")) {
        throw new IllegalStateException(answer.toString());
      }
      return answer.path("data").path("values");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
