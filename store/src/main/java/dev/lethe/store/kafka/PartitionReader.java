package dev.lethe.store.kafka;

import dev.lethe.core.LetheException;
import dev.lethe.core.input.InputPartition;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Reads stretches of the input outside the job. */
public final class PartitionReader implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(500);
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final Cluster cluster;
  private final KafkaConsumer<byte[], byte[]> consumer;

  PartitionReader(Cluster cluster, Properties properties) {
    this.cluster = cluster;
    this.consumer =
        new KafkaConsumer<>(properties, new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }

  /** Visits the records in {@code [from, until)}. */
  public void read(
      InputPartition partition,
      long from,
      long until,
      Consumer<ConsumerRecord<byte[], byte[]>> visitor) {
    TopicPartition at = seek(partition, from);
    long movedAtNanos = System.nanoTime();
    for (long position = from; position < until; ) {
      for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
        if (record.offset() < until) {
          visitor.accept(record);
        }
      }
      if (consumer.position(at) > position) {
        position = consumer.position(at);
        movedAtNanos = System.nanoTime();
      } else if (System.nanoTime() - movedAtNanos > PATIENCE.toNanos()) {
        throw new LetheException("Kafka does not serve " + at + " past offset " + position);
      }
    }
  }

  /** Returns how far a reader gets from an offset without meeting a record. */
  public long skipEmpty(InputPartition partition, long from) {
    TopicPartition at = seek(partition, from);
    return consumer.poll(POLL).isEmpty() ? consumer.position(at) : from;
  }

  @Override
  public void close() {
    consumer.close(CloseOptions.timeout(Duration.ZERO));
  }

  private TopicPartition seek(InputPartition partition, long offset) {
    TopicPartition at = cluster.toKafka(partition);
    consumer.assign(List.of(at));
    consumer.seek(at, offset);
    return at;
  }
}
