package dev.lethe.client;

import dev.lethe.core.command.Command;
import java.util.Map;
import org.apache.kafka.clients.producer.Partitioner;
import org.apache.kafka.common.Cluster;
import org.jspecify.annotations.Nullable;

/** A {@code partitioner.class} that keeps one subject's commands together without a record key. */
public final class SubjectPartitioner implements Partitioner {
  @Override
  public int partition(
      String topic,
      @Nullable Object key,
      byte @Nullable [] keyBytes,
      @Nullable Object value,
      byte @Nullable [] valueBytes,
      Cluster cluster) {
    if (keyBytes != null) {
      throw new IllegalArgumentException("set no record key: Kafka would keep it in clear");
    }
    if (!(value instanceof Command command)) {
      throw new IllegalArgumentException("SubjectPartitioner needs a Command as the value");
    }
    return command.header().subject().partition(cluster.partitionsForTopic(topic).size());
  }

  @Override
  public void configure(Map<String, ?> configs) {}

  @Override
  public void close() {}
}
