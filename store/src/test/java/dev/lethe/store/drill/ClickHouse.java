package dev.lethe.store.drill;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The {@code clickhouse-server} on PATH, with TensorZero's tables in the database {@code
 * tensorzero}.
 *
 * <p>They have the columns that tie rows together and one of content. Debian's ClickHouse has no
 * Map, so a Nested column with a Map's two subcolumns stands in for it. It has no UInt128, so the
 * tables keyed by one are absent.
 */
public final class ClickHouse extends HttpChild {
  /** Each table's columns, apart from {@code content}. */
  private static final Map<String, String> TABLES = tables();

  private ClickHouse(Path folder) throws IOException {
    super(folder, "default", "clickhouse-server", "--config-file=" + folder.resolve("config.xml"));
    Files.writeString(
        folder.resolve("config.xml"),
        """
        <yandex>
          <logger><level>debug</level><log>%1$s/server.log</log></logger>
          <listen_host>127.0.0.1</listen_host>
          <http_port>%2$d</http_port>
          <path>%1$s/data/</path>
          <mark_cache_size>268435456</mark_cache_size>
          <timezone>UTC</timezone>
          <users_config>config.xml</users_config>
          <profiles><default/></profiles>
          <quotas><default/></quotas>
          <users><default>
            <password>%3$s</password>
            <networks><ip>127.0.0.1</ip></networks>
            <profile>default</profile>
            <quota>default</quota>
          </default></users>
        </yandex>
        """
            .formatted(folder, port, PASSWORD));
  }

  public static ClickHouse start(Path folder) throws IOException {
    ClickHouse server = new ClickHouse(folder.toAbsolutePath());
    server.restart();
    try {
      server.post("/", PASSWORD, "CREATE DATABASE tensorzero");
      TABLES.forEach(
          (table, columns) ->
              server.sql(
                  "CREATE TABLE %s (%s, content String) ENGINE = MergeTree ORDER BY %s"
                      .formatted(table, columns, columns.substring(0, columns.indexOf(' ')))));
      return server;
    } catch (RuntimeException e) {
      server.stop();
      throw e;
    }
  }

  public String sql(String statement) {
    return post("/?database=tensorzero", PASSWORD, statement).strip();
  }

  /** Adds a row, with a value for each of the table's columns and then its content. */
  public void insert(String table, Object... values) {
    String row =
        Stream.of(values)
            .map(value -> value.toString().replace("\\", "\\\\").replace("\t", "\\t"))
            .map(value -> value.replace("\n", "\\n"))
            .collect(Collectors.joining("\t"));
    sql("INSERT INTO " + table + " FORMAT TabSeparated\n" + row + "\n");
  }

  /** Adds a chat inference in an episode, with its model's request and its tags. */
  public UUID inference(String content, UUID episode, Map<String, String> tags) {
    UUID id = UUID.randomUUID();
    insert("ChatInference", id, episode, content);
    insert("ModelInference", id, UUID.randomUUID(), "request " + id, content);
    tags.forEach(
        (key, value) -> {
          insert("InferenceTag", key, value, id, content);
          insert("TagInference", key, value, id, episode, content);
        });
    return id;
  }

  /** Counts the rows with this content, in all tables. */
  public long rows(String content) {
    String hex = HexFormat.of().formatHex(content.getBytes(UTF_8));
    String all =
        TABLES.keySet().stream()
            .map(table -> "SELECT content FROM " + table)
            .collect(Collectors.joining(" UNION ALL "));
    return Long.parseLong(
        "0" + sql("SELECT count() FROM (" + all + ") WHERE content = unhex('" + hex + "')"));
  }

  /** Returns the file in which the server logs every query. */
  public Path log() {
    return folder.resolve("server.log");
  }

  @Override
  void probe() {
    post("/", PASSWORD, "SELECT 1");
  }

  private static Map<String, String> tables() {
    String tags = ", tags Nested(keys String, values String)";
    Map<String, String> tables = new TreeMap<>();
    for (String kind : List.of("Chat", "Json")) {
      tables.put(kind + "Inference", "id UUID, episode_id UUID");
      tables.put(kind + "InferenceDatapoint", "id UUID, source_inference_id Nullable(UUID)" + tags);
    }
    for (String kind : List.of("BooleanMetric", "FloatMetric", "Comment")) {
      tables.put(kind + "Feedback", "target_id UUID, id UUID");
      tables.put(kind + "FeedbackByTargetId", "target_id UUID, id UUID");
    }
    tables.put("DemonstrationFeedback", "inference_id UUID, id UUID");
    tables.put("DemonstrationFeedbackByInferenceId", "inference_id UUID, id UUID");
    tables.put("StaticEvaluationHumanFeedback", "feedback_id UUID");
    tables.put("ModelInference", "inference_id UUID, id UUID, raw_request String");
    tables.put("ModelInferenceCache", "short_cache_key UInt64, raw_request String");
    tables.put("BatchModelInference", "inference_id UUID, episode_id UUID" + tags);
    tables.put("InferenceTag", "key String, value String, inference_id UUID");
    tables.put("TagInference", "key String, value String, inference_id UUID, episode_id UUID");
    tables.put("FeedbackTag", "key String, value String, feedback_id UUID");
    return tables;
  }
}
