package dev.lethe.store.adapter;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.store.drill.ClickHouse;
import dev.lethe.store.drill.OtherStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("outside")
class TensorZeroAdapterTest extends AdapterContract {
  private static ClickHouse clickHouse;

  /** A record's rows share a content, in whichever table they are. */
  private final Map<String, String> contents = new HashMap<>();

  @BeforeAll
  static void start(@TempDir Path folder) throws IOException {
    clickHouse = ClickHouse.start(folder);
  }

  @AfterAll
  static void stop() {
    clickHouse.close();
  }

  @Override
  protected OtherStore server() {
    return clickHouse;
  }

  @Override
  protected Map<String, String> layout(boolean withTenants) {
    return withTenants
        ? Map.of("type", "tensorzero", "subject-tag", "user_id", "tenant-tag", "org")
        : Map.of("type", "tensorzero", "subject-tag", "user_id");
  }

  @Override
  protected Map<String, String> nowhere() {
    return Map.of("database", "default");
  }

  @Override
  protected String put(String tenant, String person) {
    Map<String, String> tags = new HashMap<>();
    if (person != null) {
      tags.put("user_id", person);
    }
    if (!tenant.isEmpty()) {
      tags.put("org", tenant);
    }
    String content = UUID.randomUUID().toString();
    String id = clickHouse.inference(content, UUID.randomUUID(), tags).toString();
    contents.put(id, content);
    return id;
  }

  @Override
  protected boolean has(String record) {
    return clickHouse.rows(contents.get(record)) > 0;
  }

  /** Gives a person rows in every table, with their id as the content. */
  private static void fill(String person, long cacheKey) {
    UUID episode = UUID.randomUUID();
    UUID chat = clickHouse.inference(person, episode, Map.of("user_id", person, "app", "desk"));
    UUID json = UUID.randomUUID();
    clickHouse.insert("JsonInference", json, episode, person);
    String tag = "['desk','" + person + "']";
    clickHouse.insert(
        "BatchModelInference", UUID.randomUUID(), episode, "['app','user_id']", tag, person);
    clickHouse.insert(
        "ChatInferenceDatapoint",
        UUID.randomUUID(),
        UUID.randomUUID(),
        "['app','user_id']",
        tag,
        person);
    clickHouse.insert("TagInference", "user_id", person, json, episode, person);
    clickHouse.insert(
        "ModelInferenceCache", Long.toUnsignedString(cacheKey), "request " + chat, person);
    clickHouse.insert("ChatInferenceDatapoint", UUID.randomUUID(), chat, "[]", "[]", person);
    clickHouse.insert("JsonInferenceDatapoint", json, UUID.randomUUID(), "[]", "[]", person);
    feedback("BooleanMetricFeedback", "ByTargetId", episode, person);
    feedback("FloatMetricFeedback", "ByTargetId", json, person);
    UUID shown = feedback("DemonstrationFeedback", "ByInferenceId", chat, person);
    clickHouse.insert("FeedbackTag", "app", "desk", shown, person);
    clickHouse.insert("StaticEvaluationHumanFeedback", shown, person);
    UUID onSomeoneElses = feedback("CommentFeedback", "ByTargetId", UUID.randomUUID(), person);
    clickHouse.insert("FeedbackTag", "user_id", person, onSomeoneElses, person);
  }

  private static UUID feedback(String table, String copy, UUID target, String content) {
    UUID id = UUID.randomUUID();
    clickHouse.insert(table, target, id, content);
    clickHouse.insert(table + copy, target, id, content);
    return id;
  }

  @Test
  void afterACrashAtEachDeletion_confirmCountsEveryRowThatIsLeft() throws IOException {
    fill(mark, -1);
    fill("bystander", -2);
    long all = clickHouse.rows(mark);
    Target target = person("", mark);
    int crashes = 0;
    try (Cutter cutter = new Cutter(clickHouse)) {
      for (long left = all; left > 0; left = clickHouse.rows(mark)) {
        assertThat(adapter().confirm(target).total()).isEqualTo(left);
        try {
          adapter(Map.of("url", cutter.url())).erase(target);
        } catch (AdapterException crash) {
          assertThat(crash).hasMessageContaining("503");
          crashes++;
        }
      }
    }
    assertThat(crashes).as("one between each two of the 20 deletions").isEqualTo(19);
    assertThat(adapter().confirm(target)).isEqualTo(Counts.NONE);
    assertThat(clickHouse.rows("bystander")).isEqualTo(all);
  }

  @Test
  void theServersLogAndMutations_neverHoldTheId() throws IOException {
    String record = put("acme" + mark, mark);
    adapter().erase(person("acme" + mark, mark));

    assertThat(clickHouse.sql("SELECT command FROM system.mutations"))
        .contains(record)
        .doesNotContain(mark);
    assertThat(Files.readString(clickHouse.log(), ISO_8859_1))
        .contains(record)
        .doesNotContain(mark);
  }

  @Test
  void whileTheServerIsDown_everyCallFails() {
    assertOutlastsAnOutage();
  }
}
