package dev.lethe.store.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lethe.core.LetheException;
import dev.lethe.core.command.Topics;
import dev.lethe.core.input.InputPartition;
import dev.lethe.core.input.Lane;
import dev.lethe.core.seal.IngestKey;
import dev.lethe.store.Pause;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.CreateTopicsResult;
import org.apache.kafka.clients.admin.GroupListing;
import org.apache.kafka.clients.admin.ListGroupsOptions;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** Lethe's topics on one Kafka cluster. Not thread-safe. */
public final class Cluster implements AutoCloseable {
  private static final byte[] KEY_RECORD = "ingest".getBytes(UTF_8);

  private final Properties properties;
  private final Topics topics;
  private final Admin admin;
  private @Nullable KafkaProducer<byte[], byte[]> producer;

  public Cluster(Properties properties, Topics topics) {
    this.properties = properties;
    this.topics = topics;
    this.admin = Admin.create(properties);
  }

  /** Returns the ids of the topics that this call created. */
  public List<String> createMissingTopics(int partitions) {
    Set<String> present = Pause.join(admin.listTopics().names(), "list Kafka's topics");
    // The size limit leaves room for Lethe to reject an oversized record itself, with a reason.
    Map<String, String> input = Map.of("max.message.bytes", Integer.toString(8 << 20));
    List<NewTopic> wanted =
        Stream.of(
                topic(topics.writes(), partitions).configs(input),
                topic(topics.commands(), partitions).configs(input),
                topic(topics.results(), 1),
                topic(topics.keys(), 1).configs(Map.of("cleanup.policy", "compact")))
            .filter(topic -> !present.contains(topic.name()))
            .toList();
    CreateTopicsResult created = admin.createTopics(wanted);
    List<String> ids = new ArrayList<>();
    for (NewTopic topic : wanted) {
      try {
        ids.add(Pause.join(created.topicId(topic.name()), "create " + topic.name()).toString());
      } catch (LetheException e) {
        if (!(e.getCause() instanceof TopicExistsException)) {
          throw e;
        }
      }
    }
    return ids;
  }

  public Layout layout() {
    Map<String, TopicDescription> described =
        Pause.join(
            admin.describeTopics(List.of(topics.writes(), topics.commands())).allTopicNames(),
            "describe the input topics");
    Map<Lane, String> ids = new EnumMap<>(Lane.class);
    List<InputPartition> partitions = new ArrayList<>();
    for (Lane lane : Lane.values()) {
      TopicDescription topic = requireNonNull(described.get(lane.topic(topics)));
      ids.put(lane, topic.topicId().toString());
      topic
          .partitions()
          .forEach(info -> partitions.add(new InputPartition(lane, info.partition())));
    }
    return new Layout(ids, partitions);
  }

  /** Returns the first offset that each partition still serves. */
  public Map<InputPartition, Long> starts(Collection<InputPartition> partitions) {
    return offsets(partitions, OffsetSpec.earliest());
  }

  public Map<InputPartition, Long> ends(Collection<InputPartition> partitions) {
    return offsets(partitions, OffsetSpec.latest());
  }

  /** Returns the offset of a partition's first record with at least this timestamp, if any. */
  public Optional<Long> firstSince(InputPartition partition, long epochMs) {
    Long offset = offsets(List.of(partition), OffsetSpec.forTimestamp(epochMs)).get(partition);
    return Optional.ofNullable(offset).filter(found -> found >= 0);
  }

  public TopicPartition toKafka(InputPartition partition) {
    return new TopicPartition(partition.lane().topic(topics), partition.number());
  }

  public void publish(IngestKey key) {
    Pause.join(
        producer().send(new ProducerRecord<>(topics.keys(), 0, KEY_RECORD, key.toJson())),
        "publish the ingest key");
  }

  /** Sends results, and returns once Kafka has them all. */
  public void report(List<byte[]> results) {
    if (results.isEmpty()) {
      return;
    }
    List<Future<RecordMetadata>> sent = new ArrayList<>();
    for (byte[] result : results) {
      sent.add(producer().send(new ProducerRecord<>(topics.results(), 0, null, result)));
    }
    producer().flush();
    sent.forEach(future -> Pause.join(future, "send results"));
  }

  public void commitGroup(Map<InputPartition, Long> next) {
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    next.forEach((part, offset) -> offsets.put(toKafka(part), new OffsetAndMetadata(offset)));
    if (!offsets.isEmpty()) {
      Pause.join(
          admin.alterConsumerGroupOffsets(topics.group(), offsets).all(),
          "commit offsets for consumer group " + topics.group());
    }
  }

  /** Returns how far results are known to be sent, where the group has an offset. */
  public Map<InputPartition, Long> groupOffsets(Collection<InputPartition> partitions) {
    Map<TopicPartition, OffsetAndMetadata> committed =
        Pause.join(
            admin.listConsumerGroupOffsets(topics.group()).partitionsToOffsetAndMetadata(),
            "read the offsets of consumer group " + topics.group());
    Map<InputPartition, Long> offsets = new HashMap<>();
    for (InputPartition partition : partitions) {
      Optional.ofNullable(committed.get(toKafka(partition)))
          .ifPresent(at -> offsets.put(partition, at.offset()));
    }
    return offsets;
  }

  /** Another consumer group's position on a partition. */
  public record Follower(String group, long offset) {}

  /** Returns, for each partition that others read, the group that is furthest behind. */
  public Map<InputPartition, Follower> slowestFollowers(Collection<InputPartition> partitions) {
    Map<InputPartition, Follower> slowest = new HashMap<>();
    String what = "list consumer groups";
    for (GroupListing listing :
        Pause.join(admin.listGroups(ListGroupsOptions.forConsumerGroups()).all(), what)) {
      String group = listing.groupId();
      if (group.equals(topics.group())) {
        continue;
      }
      Map<TopicPartition, Long> positions = new HashMap<>();
      // A member that has not committed yet may need everything.
      Pause.join(admin.describeConsumerGroups(List.of(group)).all(), what).values().stream()
          .flatMap(description -> description.members().stream())
          .flatMap(member -> member.assignment().topicPartitions().stream())
          .forEach(assigned -> positions.put(assigned, 0L));
      Pause.join(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata(), what)
          .forEach((at, offset) -> positions.put(at, offset == null ? 0 : offset.offset()));
      for (InputPartition partition : partitions) {
        Long offset = positions.get(toKafka(partition));
        if (offset != null) {
          slowest.merge(
              partition, new Follower(group, offset), (a, b) -> a.offset() <= b.offset() ? a : b);
        }
      }
    }
    return slowest;
  }

  /** Makes Kafka stop serving the records below an offset. */
  public void trim(InputPartition partition, long before) {
    Pause.join(
        admin.deleteRecords(Map.of(toKafka(partition), RecordsToDelete.beforeOffset(before))).all(),
        "trim " + toKafka(partition));
  }

  /** Returns the settings with which Lethe reads its input. */
  public static Properties readerProperties(Properties shared) {
    Properties reader = new Properties();
    reader.setProperty("max.poll.records", "2000");
    reader.setProperty("receive.buffer.bytes", "-1");
    reader.putAll(shared);
    reader.setProperty("isolation.level", "read_committed");
    reader.setProperty("enable.auto.commit", "false");
    reader.setProperty("allow.auto.create.topics", "false");
    // An offset that Kafka no longer has is an error, never a reason to skip.
    reader.setProperty("auto.offset.reset", "none");
    return reader;
  }

  /** Opens a reader of single partitions. */
  public PartitionReader reader() {
    return new PartitionReader(this, readerProperties(properties));
  }

  @Override
  public void close() {
    if (producer != null) {
      producer.close(Duration.ZERO);
    }
    admin.close(Duration.ZERO);
  }

  private Map<InputPartition, Long> offsets(
      Collection<InputPartition> partitions, OffsetSpec spec) {
    Map<TopicPartition, OffsetSpec> request = new HashMap<>();
    partitions.forEach(partition -> request.put(toKafka(partition), spec));
    var answer = Pause.join(admin.listOffsets(request).all(), "read the input's offsets");
    Map<InputPartition, Long> offsets = new HashMap<>();
    partitions.forEach(
        part -> offsets.put(part, requireNonNull(answer.get(toKafka(part))).offset()));
    return offsets;
  }

  private KafkaProducer<byte[], byte[]> producer() {
    if (producer == null) {
      Properties settings = new Properties();
      settings.setProperty("batch.size", Integer.toString(256 * 1024));
      settings.putAll(properties);
      settings.setProperty("acks", "all");
      producer =
          new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    }
    return producer;
  }

  private static NewTopic topic(String name, int partitions) {
    return new NewTopic(name, Optional.of(partitions), Optional.empty());
  }
}
