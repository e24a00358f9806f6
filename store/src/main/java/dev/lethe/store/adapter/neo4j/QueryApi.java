package dev.lethe.store.adapter.neo4j;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lethe.store.adapter.AdapterException;
import dev.lethe.store.adapter.Endpoint;
import dev.lethe.store.adapter.Settings;
import java.net.http.HttpResponse;
import java.util.Map;
import java.util.regex.Pattern;

/** Neo4j's Query API over HTTP, which spares the job's jar a driver and a second Netty. */
final class QueryApi {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern CODE = Pattern.compile("Neo(\\.\\w{1,64}){3}");

  private final Endpoint endpoint;
  private final String path;

  QueryApi(Settings settings) {
    endpoint = new Endpoint(settings, "neo4j");
    Pattern name = Pattern.compile("[A-Za-z0-9][A-Za-z0-9.-]*");
    path = "/db/" + settings.optional("database", name).orElse("neo4j") + "/query/v2";
  }

  /** Runs a statement as one transaction, and returns its rows, each an array. */
  JsonNode rows(String cypher, Map<String, ?> parameters) {
    return run(cypher, parameters).path("data").path("values");
  }

  /** Throws if a statement names a label or a property that the database has never had. */
  void requireNames(String cypher) {
    // A cached plan would repeat its warnings after the names have come into use.
    for (JsonNode note : run("CYPHER replan=force " + cypher, Map.of()).path("notifications")) {
      String code = note.path("code").asText();
      if (code.endsWith(".UnknownLabelWarning") || code.endsWith(".UnknownPropertyKeyWarning")) {
        throw new AdapterException(
            "no such %s in `%s`".formatted(code.contains("Label") ? "label" : "property", cypher));
      }
    }
  }

  private JsonNode run(String cypher, Map<String, ?> parameters) {
    JsonNode request =
        JSON.valueToTree(Map.of("statement", cypher.replace('\n', ' '), "parameters", parameters));
    HttpResponse<String> response = endpoint.post(path, "application/json", request.toString());
    String failure = "Neo4j's Query API answered " + response.statusCode();
    JsonNode answer;
    try {
      answer = JSON.readTree(response.body());
    } catch (JsonProcessingException e) {
      throw new AdapterException(failure + " and no JSON");
    }
    // An error may follow a good status and some rows.
    if (answer.has("errors") || !answer.path("data").path("values").isArray()) {
      String code = answer.path("errors").path(0).path("code").asText();
      throw new AdapterException(failure + (CODE.matcher(code).matches() ? ", " + code : ""));
    }
    return answer;
  }
}
