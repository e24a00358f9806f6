package dev.lethe.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.Outcome;
import dev.lethe.core.command.Position;
import dev.lethe.core.command.Reason;
import dev.lethe.core.command.Rejection;
import dev.lethe.core.command.Result;
import dev.lethe.core.command.Stage;
import dev.lethe.core.command.Topics;
import dev.lethe.core.crypto.Secret;
import dev.lethe.core.seal.IngestKey;
import dev.lethe.core.seal.Opener;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/**
 * The job's side of the client protocol, moved step by step by a test. It refuses writes whose
 * basis is "forbidden" and stores the rest.
 */
final class StandInJob implements AutoCloseable {
  static final int PARTITIONS = 3;

  record Applied(Command command, ConsumerRecord<byte[], byte[]> record) {}

  final List<Applied> applied = new ArrayList<>();
  final List<ConsumerRecord<byte[], byte[]>> bounced = new ArrayList<>();

  private final Topics topics;
  private final KafkaProducer<byte[], byte[]> producer;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final Map<Long, Secret> keys = new HashMap<>();
  private final Opener opener =
      new Opener(id -> Optional.ofNullable(keys.get(id)).map(k -> Secret.of(k.exposeSecret())));
  private long lastKeyId;

  StandInJob(Properties kafka, Topics topics) throws Exception {
    this.topics = topics;
    try (Admin admin = Admin.create(kafka)) {
      admin
          .createTopics(
              List.of(
                  new NewTopic(topics.writes(), PARTITIONS, (short) 1),
                  new NewTopic(topics.commands(), PARTITIONS, (short) 1),
                  new NewTopic(topics.results(), 1, (short) 1),
                  new NewTopic(topics.keys(), 1, (short) 1)
                      .configs(Map.of("cleanup.policy", "compact"))))
          .all()
          .get();
    }
    Properties config = new Properties();
    config.putAll(kafka);
    config.put("group.id", topics.group());
    config.put("enable.auto.commit", "false");
    config.put("auto.offset.reset", "earliest");
    config.put("fetch.max.wait.ms", "20");
    config.put("max.in.flight.requests.per.connection", "1");
    producer = new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
    consumer =
        new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    consumer.assign(
        Stream.of(topics.writes(), topics.commands())
            .flatMap(t -> IntStream.range(0, PARTITIONS).mapToObj(p -> new TopicPartition(t, p)))
            .toList());
  }

  long publishKey() {
    keys.put(++lastKeyId, Secret.generate());
    publish(topics.keys(), IngestKey.of(lastKeyId, keys.get(lastKeyId)).toJson());
    producer.flush();
    return lastKeyId;
  }

  void destroyKeysUpTo(long id) {
    keys.keySet().removeIf(key -> key <= id);
    opener.close();
  }

  /** Reads this many records or more, without answering them. */
  List<ConsumerRecord<byte[], byte[]>> read(int count) {
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    long deadline = System.nanoTime() + Duration.ofSeconds(60).toNanos();
    while (records.size() < count) {
      if (System.nanoTime() - deadline > 0) {
        throw new AssertionError("read " + records.size() + " of " + count + " records");
      }
      records.addAll(poll(Duration.ofMillis(20)));
    }
    return records;
  }

  List<ConsumerRecord<byte[], byte[]>> poll(Duration wait) {
    List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    consumer.poll(wait).forEach(records::add);
    return records;
  }

  /** Publishes the results of these records, then commits all that was read. */
  void answer(List<ConsumerRecord<byte[], byte[]>> records) {
    records.forEach(this::decide);
    producer.flush();
    consumer.commitSync();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A lost record fails the test that waits for it.
  void publish(String topic, byte[] value) {
    producer.send(new ProducerRecord<>(topic, 0, "key".getBytes(UTF_8), value));
  }

  /** Applies a record and publishes its results, but commits nothing. */
  void decide(ConsumerRecord<byte[], byte[]> record) {
    Position at = new Position(record.topic(), record.partition(), record.offset());
    Command command;
    try {
      command = opener.open(record.value());
    } catch (Rejection e) {
      if (e.reason().code().equals(Reason.INGEST_KEY_DESTROYED)) {
        bounced.add(record);
      }
      Result rejected = new Result(at, e.ticket(), Outcome.REJECTED, e.reason(), null, null, null);
      // Twice, as after a crash.
      report(rejected);
      report(rejected);
      return;
    }
    applied.add(new Applied(command, record));
    var ticket = command.header().ticket();
    if (command instanceof Command.Erase) {
      report(new Result(at, ticket, Outcome.ERASED, null, 1L, Stage.ANCHORED, 41L));
      report(new Result(at, ticket, Outcome.ERASED, null, 1L, Stage.FINAL, 41L));
    } else if (command instanceof Command.Order) {
      report(Result.of(at, ticket, Outcome.APPLIED));
    } else if (command.header().basis().equals("forbidden")) {
      report(new Result(at, ticket, Outcome.REFUSED, new Reason("no", "no"), null, null, null));
    }
  }

  private void report(Result result) {
    publish(topics.results(), result.toJson());
  }

  @Override
  public void close() {
    consumer.close(CloseOptions.timeout(Duration.ZERO));
    producer.close(Duration.ZERO);
  }
}
