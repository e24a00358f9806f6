package dev.lethe.store.kafka;

import static java.util.Objects.requireNonNull;

import dev.lethe.core.input.InputPartition;
import dev.lethe.core.input.Lane;
import java.util.List;
import java.util.Map;

/** The input topics as they are now. A topic that was deleted and created again has a new id. */
public record Layout(Map<Lane, String> topicIds, List<InputPartition> partitions) {
  public String topicId(InputPartition partition) {
    return requireNonNull(topicIds.get(partition.lane()));
  }
}
