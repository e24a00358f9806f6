package dev.lethe.store.adapter.clickhouse;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lethe.store.Pause;
import dev.lethe.store.adapter.AdapterException;
import dev.lethe.store.adapter.Endpoint;
import dev.lethe.store.adapter.Settings;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One ClickHouse database over HTTP, in the SQL that both old and new servers understand. */
final class ClickHouse {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final Pattern CODE = Pattern.compile("Code: (\\d{1,5})");
  private static final Map<String, String> MEANINGS =
      Map.of(
          "47", "no such column",
          "60", "no such table",
          "81", "no such database",
          "159", "the query ran out of time",
          "164", "the user may only read",
          "193", "wrong password",
          "497", "a privilege is missing",
          "516", "wrong user or password");

  private final Endpoint endpoint;
  private final String database;
  private final String path;

  ClickHouse(Settings settings) {
    endpoint = new Endpoint(settings, "default");
    database = settings.optional("database", Pattern.compile("[\\w-]+")).orElse("tensorzero");
    // Unless the server holds its answer back, an error can follow a good status and some rows.
    path =
        "/?wait_end_of_query=1&database=%s&max_execution_time=%d"
            .formatted(database, settings.timeout().toSeconds() + 1);
  }

  /** Returns a query's rows as text. A failure's message names {@code table}. */
  List<List<String>> rows(String table, String select) {
    List<List<String>> rows = new ArrayList<>();
    JsonNode data;
    try {
      data = JSON.readTree(run(table, select + " FORMAT JSONCompact")).path("data");
    } catch (JsonProcessingException e) {
      throw new AdapterException("table " + table + ": the answer is not JSON");
    }
    if (!data.isArray()) {
      throw new AdapterException("table " + table + ": the answer has no rows");
    }
    data.forEach(row -> rows.add(row.valueStream().map(JsonNode::asText).toList()));
    return rows;
  }

  long count(String table, String condition) {
    return number(table, "SELECT count() FROM " + table + " WHERE " + condition);
  }

  boolean exists(String table) {
    return number(table, "EXISTS TABLE " + table) == 1;
  }

  /** Rewrites the table without the rows, where a lightweight DELETE would only mask them. */
  void delete(String table, String condition) {
    run(table, "ALTER TABLE " + table + " DELETE WHERE " + condition);
  }

  /** Waits, until interrupted, for the table's mutations to finish. */
  void awaitMutations(String table) {
    String unfinished =
        "database = '%s' AND table = '%s' AND is_done = 0".formatted(database, table);
    for (long waitMs = 10; count("system.mutations", unfinished) > 0; ) {
      Pause.sleep(Duration.ofMillis(waitMs));
      waitMs = Math.min(2 * waitMs, 1000);
    }
  }

  private long number(String table, String select) {
    // An old server counts nothing as no row.
    return rows(table, select).stream().mapToLong(row -> Long.parseLong(row.get(0))).sum();
  }

  private String run(String table, String sql) {
    HttpResponse<String> response = endpoint.post(path, "text/plain; charset=UTF-8", sql);
    if (response.statusCode() == 200) {
      return response.body();
    }
    Matcher found = CODE.matcher(response.body());
    String code = found.find() ? found.group(1) : "none";
    throw new AdapterException(
        "table %s: %s (HTTP %d, ClickHouse code %s)"
            .formatted(
                table, MEANINGS.getOrDefault(code, "it failed"), response.statusCode(), code));
  }
}
