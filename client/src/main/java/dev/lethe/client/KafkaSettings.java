package dev.lethe.client;

import dev.lethe.core.seal.SealedRecord;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.CommonClientConfigs;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Makes Kafka's three kinds of client from the one set of producer settings that a user gives. */
final class KafkaSettings {
  private final Map<String, Object> given;

  KafkaSettings(Map<String, ?> given) {
    this.given = new HashMap<>(given);
  }

  static KafkaSettings of(Properties properties) {
    Map<String, Object> all = new HashMap<>();
    // The first line finds the defaults behind the properties, the second values of other types.
    properties.stringPropertyNames().forEach(name -> all.put(name, properties.getProperty(name)));
    properties.forEach((name, value) -> all.put(name.toString(), value));
    return new KafkaSettings(all);
  }

  Producer<byte[], byte[]> producer(Duration timeout) {
    Map<String, Object> config = new HashMap<>(given);
    config.putIfAbsent(ProducerConfig.BATCH_SIZE_CONFIG, 512 << 10);
    config.putIfAbsent(ProducerConfig.LINGER_MS_CONFIG, 5);
    config.putIfAbsent(ProducerConfig.SEND_BUFFER_CONFIG, -1);
    config.putIfAbsent(ProducerConfig.MAX_REQUEST_SIZE_CONFIG, 4 * SealedRecord.MAX_BYTES);
    config.putIfAbsent(
        ProducerConfig.DELIVERY_TIMEOUT_MS_CONFIG,
        (int) Math.min(Integer.MAX_VALUE, timeout.plusMinutes(2).toMillis()));
    config.put(ProducerConfig.ENABLE_IDEMPOTENCE_CONFIG, true);
    config.put(ProducerConfig.ACKS_CONFIG, "all");
    // Ciphertext does not compress.
    config.put(ProducerConfig.COMPRESSION_TYPE_CONFIG, "none");
    // A lane keeps what the producer cannot take yet, so the dispatcher never has to wait for it.
    config.put(ProducerConfig.MAX_BLOCK_MS_CONFIG, 0);
    config.remove(ProducerConfig.TRANSACTIONAL_ID_CONFIG);
    return new KafkaProducer<>(config, new ByteArraySerializer(), new ByteArraySerializer());
  }

  /** Returns a consumer that joins no group and never skips a record unnoticed. */
  Consumer<byte[], byte[]> consumer(String role) {
    Map<String, Object> config = connection(role);
    config.remove(ConsumerConfig.GROUP_ID_CONFIG);
    config.put(ConsumerConfig.ENABLE_AUTO_COMMIT_CONFIG, false);
    config.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "none");
    config.put(ConsumerConfig.ALLOW_AUTO_CREATE_TOPICS_CONFIG, false);
    config.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_uncommitted");
    config.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 10_000);
    return new KafkaConsumer<>(config, new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }

  Admin admin() {
    return Admin.create(connection("offsets"));
  }

  /** Drops what only a producer understands, and keeps the settings of security plug-ins. */
  private Map<String, Object> connection(String role) {
    Map<String, Object> config = new HashMap<>(given);
    config
        .keySet()
        .removeIf(
            name ->
                ProducerConfig.configNames().contains(name)
                    && !AdminClientConfig.configNames().contains(name));
    config.computeIfPresent(CommonClientConfigs.CLIENT_ID_CONFIG, (name, id) -> id + "-" + role);
    return config;
  }
}
