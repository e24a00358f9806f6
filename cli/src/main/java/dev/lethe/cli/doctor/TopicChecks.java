package dev.lethe.cli.doctor;

import static java.util.Objects.requireNonNull;

import dev.lethe.core.command.Topics;
import dev.lethe.store.Pause;
import dev.lethe.store.Store;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.Set;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.acl.AclOperation;
import org.apache.kafka.common.config.ConfigResource;
import org.jspecify.annotations.Nullable;

/** Kafka's connection, and each topic's settings and ACLs. */
final class TopicChecks implements AutoCloseable {
  /** An outage over a long weekend must not cost an erasure request. */
  private static final Duration LEAST_RETENTION = Duration.ofDays(3);

  private static final long LEAST_RECORD_BYTES = 2 << 20;
  private static final int SAFE_REPLICAS = 3;

  private final Store store;
  private final Topics topics;
  private @Nullable Admin admin;
  private int brokers;

  TopicChecks(Store store) {
    this.store = store;
    this.topics = store.policy().topics();
  }

  /** One topic, as Kafka describes it. */
  private record Topic(Check check, TopicDescription description, Config config) {
    String name() {
      return description.name();
    }

    String text(String setting) {
      return config.get(setting).value();
    }

    long number(String setting) {
      return Long.parseLong(text(setting));
    }

    String set(String setting) {
      return "kafka-configs.sh --alter --topic %s --add-config %s".formatted(name(), setting);
    }

    void require(AclOperation operation) {
      if (!description.authorizedOperations().contains(operation)) {
        check.problem(
            "this principal may not %s %s".formatted(operation, name()),
            "kafka-acls.sh --add --allow-principal PRINCIPAL --operation %s --topic %s"
                .formatted(operation, name()));
      }
    }
  }

  void connection(Check check) {
    brokers = Pause.join(admin().describeCluster().nodes(), "reach Kafka").size();
  }

  /**
   * Checks all four topics.
   *
   * @param setUp whether the database can say which of them Lethe created
   */
  void topics(Check check, boolean setUp) {
    Set<String> present = Pause.join(admin().listTopics().names(), "list Kafka's topics");
    for (String name :
        List.of(topics.writes(), topics.commands(), topics.results(), topics.keys())) {
      if (!present.contains(name)) {
        check.problem(
            name + " is missing, or hidden from this principal",
            "run `lethe migrate`, or allow Describe on it");
        continue;
      }
      Topic topic = describe(check, name);
      replication(topic);
      if (name.equals(topics.writes()) || name.equals(topics.commands())) {
        input(topic);
        retention(topic);
        if (setUp) {
          trimming(topic);
        }
      } else {
        output(topic);
      }
    }
  }

  @Override
  public void close() {
    if (admin != null) {
      admin.close(Duration.ZERO);
    }
  }

  private static void input(Topic topic) {
    Check check = topic.check();
    topic.require(AclOperation.READ);
    if (topic.text("cleanup.policy").contains("compact")) {
      check.problem(
          topic.name() + " is compacted, so it refuses records without a key",
          topic.set("cleanup.policy=delete"));
    }
    if (!topic.text("message.timestamp.type").equals("CreateTime")) {
      check.problem(
          topic.name() + " replaces timestamps, so an old write that is sent again looks new",
          topic.set("message.timestamp.type=CreateTime"));
    }
    if (topic.number("max.message.bytes") < LEAST_RECORD_BYTES) {
      check.warning(
          topic.name() + " refuses the largest commands",
          topic.set("max.message.bytes=" + LEAST_RECORD_BYTES));
    }
  }

  private static void retention(Topic topic) {
    long retentionMs = topic.number("retention.ms");
    if (retentionMs >= 0 && retentionMs < LEAST_RETENTION.toMillis()) {
      topic
          .check()
          .problem(
              "%s drops records after %d ms, so a longer outage loses commands"
                  .formatted(topic.name(), retentionMs),
              topic.set("retention.ms=" + Duration.ofDays(7).toMillis()));
    }
    if (topic.number("retention.bytes") >= 0) {
      topic
          .check()
          .warning(
              topic.name() + " drops records by size, so a backlog can lose commands",
              topic.set("retention.bytes=-1"));
    }
  }

  /** An erasure with clear input is final only when Kafka has stopped serving that. */
  private void trimming(Topic topic) {
    String owned = "SELECT count(*) FROM lethe.owned_topics WHERE topic_id = ?";
    String id = topic.description().topicId().toString();
    long retentionMs = topic.number("retention.ms");
    if (store.policy().ownsTopics() || store.db().get(tx -> tx.number(owned, id)) > 0) {
      topic.require(AclOperation.DELETE);
    } else if (retentionMs < 0 || retentionMs > Duration.ofDays(28).toMillis()) {
      topic
          .check()
          .warning(
              "Lethe may not trim %s, and its retention outlasts an erasure's deadline if plain JSON is sent"
                  .formatted(topic.name()),
              "set lethe.input.own-topics: true, or seal all input");
    }
  }

  private void output(Topic topic) {
    topic.require(AclOperation.WRITE);
    if (topic.description().partitions().size() > 1) {
      topic
          .check()
          .warning(
              topic.name() + " has more partitions than the one that Lethe uses",
              "create it with one partition");
    }
    if (topic.name().equals(topics.keys()) && !topic.text("cleanup.policy").equals("compact")) {
      topic
          .check()
          .problem(
              topic.name() + " can drop the ingest key, and producers could no longer seal",
              topic.set("cleanup.policy=compact"));
    }
  }

  private void replication(Topic topic) {
    int replicas = topic.description().partitions().get(0).replicas().size();
    if (replicas < SAFE_REPLICAS || topic.number("min.insync.replicas") < 2) {
      topic
          .check()
          .warning(
              "%s can lose acknowledged records with one broker: it has %d replicas on %d brokers, and min.insync.replicas is %s"
                  .formatted(topic.name(), replicas, brokers, topic.text("min.insync.replicas")),
              "give it 3 replicas, and " + topic.set("min.insync.replicas=2"));
    }
  }

  private Topic describe(Check check, String name) {
    ConfigResource resource = new ConfigResource(ConfigResource.Type.TOPIC, name);
    DescribeTopicsOptions acls = new DescribeTopicsOptions().includeAuthorizedOperations(true);
    String what = "describe " + name;
    return new Topic(
        check,
        requireNonNull(
            Pause.join(admin().describeTopics(List.of(name), acls).allTopicNames(), what)
                .get(name)),
        requireNonNull(
            Pause.join(admin().describeConfigs(List.of(resource)).all(), what).get(resource)));
  }

  private Admin admin() {
    if (admin == null) {
      Properties settings = store.backends().kafka();
      // Kafka's own would keep the operator waiting for a minute.
      settings.putIfAbsent("request.timeout.ms", "10000");
      settings.putIfAbsent("default.api.timeout.ms", settings.get("request.timeout.ms"));
      admin = Admin.create(settings);
    }
    return admin;
  }
}
