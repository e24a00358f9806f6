package dev.lethe.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.Subject;
import dev.lethe.core.seal.SealedRecord;
import java.util.List;
import java.util.Properties;
import java.util.Random;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;

/** Kafka's own producer, with the serializer and the partitioner. */
class PlainProducerTest extends OnABroker {
  @Test
  void plainProducerWithTheSerializerAndPartitionerSealsToEachNewKey() {
    try (var producer = new KafkaProducer<String, Command>(plainProducer("60000"))) {
      for (int round = 0; round < 2; round++) {
        long key = job.publishKey();
        ConsumerRecord<byte[], byte[]> record;
        do {
          assertThat(producer.send(new ProducerRecord<>(topics.writes(), write("alice", round))))
              .succeedsWithin(LONG);
          record = job.read(1).get(0);
        } while (SealedRecord.keyId(record.value()) != key);
        job.answer(List.of(record));
        assertThat(record.partition()).isEqualTo(Subject.of("alice").partition(3));
      }
      assertThat(job.applied).map(OnABroker::number).containsExactly(0, 1);
      assertThatThrownBy(
              () -> producer.send(new ProducerRecord<>(topics.writes(), "a", write("a", 1))).get())
          .hasMessageContaining("set no record key");
    }
  }

  @Test
  void serializerWithoutAKeySaysSoAfterMaxBlock() {
    try (SealingSerializer serializer = new SealingSerializer()) {
      serializer.configure(Utils.propsToMap(plainProducer("200")), false);
      assertThatThrownBy(() -> serializer.serialize(topics.writes(), write("a", 1)))
          .hasMessageContaining("no ingest key is published on the topic " + topics.keys());
    }
  }

  @Test
  void publicHashAgreesWithKafkasOwn() {
    Random random = new Random(1);
    for (int i = 0; i < 2000; i++) {
      int[] letters = random.ints(1 + random.nextInt(20), '!', 0x500).toArray();
      Subject subject = Subject.of("s" + new String(letters, 0, letters.length));
      int partitions = 1 + random.nextInt(1000);
      assertThat(subject.partition(partitions))
          .isEqualTo(Utils.toPositive(Utils.murmur2(subject.id().getBytes(UTF_8))) % partitions);
    }
  }

  private Properties plainProducer(String maxBlockMs) {
    Properties config = kafka();
    config.put("key.serializer", StringSerializer.class.getName());
    config.put("value.serializer", SealingSerializer.class.getName());
    config.put("partitioner.class", SubjectPartitioner.class.getName());
    config.put("max.block.ms", maxBlockMs);
    config.put(SealingSerializer.PREFIX_CONFIG, topics.prefix());
    return config;
  }
}
