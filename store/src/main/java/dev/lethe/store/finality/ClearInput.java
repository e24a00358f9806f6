package dev.lethe.store.finality;

import static java.util.Objects.requireNonNull;

import dev.lethe.core.input.InputPartition;
import dev.lethe.core.input.Place;
import dev.lethe.store.Store;
import dev.lethe.store.attempt.Offsets;
import dev.lethe.store.kafka.Cluster;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;

/** Input that reached Kafka unsealed. No key protects it, so it has to stop being served. */
public final class ClearInput {
  private ClearInput() {}

  /** Returns where the clear records below some marks end, as far as the job has read. */
  static List<Mark> below(Store store, List<Mark> marks) {
    Map<InputPartition, Offsets.Cursor> cursors = store.db().get(Offsets::read);
    List<Mark> clear = new ArrayList<>();
    for (Mark mark : marks) {
      Offsets.Cursor at = cursors.get(mark.end().partition());
      if (at != null && at.topicId().equals(mark.topicId()) && at.clearUntil() > 0) {
        long end = Math.min(mark.end().offset(), at.clearUntil());
        clear.add(new Mark(mark.topicId(), new Place(at.partition(), end)));
      }
    }
    return clear;
  }

  /**
   * Trims the input up to the marks, where Lethe may.
   *
   * @return what is waited for, if Kafka still serves anything below them
   */
  static Optional<String> stopServing(Store store, List<Mark> marks) {
    if (marks.isEmpty()) {
      return Optional.empty();
    }
    Cluster kafka = store.kafka();
    List<Mark> served = served(kafka, marks);
    if (served.isEmpty()) {
      return Optional.empty();
    }
    List<String> owned =
        store
            .db()
            .get(tx -> tx.list("SELECT topic_id FROM lethe.owned_topics", r -> r.getString(1)));
    Map<InputPartition, Cluster.Follower> followers = kafka.slowestFollowers(partitions(served));
    SortedSet<String> reasons = new TreeSet<>();
    for (Mark mark : served) {
      InputPartition partition = mark.end().partition();
      String topic = kafka.toKafka(partition).topic();
      Cluster.Follower follower = followers.get(partition);
      if (!store.policy().ownsTopics() && !owned.contains(mark.topicId())) {
        reasons.add(
            "retention to remove clear input from %s, which Lethe may not trim (lethe.input.own-topics)"
                .formatted(topic));
      } else if (follower != null && follower.offset() < mark.end().offset()) {
        reasons.add(
            "consumer group %s to read past clear input on %s".formatted(follower.group(), topic));
      } else {
        kafka.trim(partition, mark.end().offset());
      }
    }
    if (reasons.isEmpty() && !served(kafka, served).isEmpty()) {
      reasons.add("Kafka to stop serving trimmed clear input");
    }
    return reasons.isEmpty() ? Optional.empty() : Optional.of(String.join("; ", reasons));
  }

  private static List<Mark> served(Cluster kafka, List<Mark> marks) {
    List<Mark> standing = Mark.standing(marks, kafka.layout());
    Map<InputPartition, Long> starts = kafka.starts(partitions(standing));
    return standing.stream()
        .filter(mark -> requireNonNull(starts.get(mark.end().partition())) < mark.end().offset())
        .toList();
  }

  private static List<InputPartition> partitions(List<Mark> marks) {
    return marks.stream().map(mark -> mark.end().partition()).toList();
  }
}
