package dev.lethe.store.restore;

import dev.lethe.core.command.Outcome;
import dev.lethe.core.command.Reason;
import dev.lethe.core.command.Result;
import dev.lethe.core.command.Stage;
import dev.lethe.core.command.Topics;
import dev.lethe.core.entry.Answers;
import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.input.InputPartition;
import dev.lethe.core.input.Place;
import dev.lethe.core.merkle.TiledLog;
import dev.lethe.store.Store;
import dev.lethe.store.kafka.Cluster;
import dev.lethe.store.kafka.Layout;
import dev.lethe.store.subject.OpenErasure;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;

/**
 * Sends the results that were lost with the database before they reached Kafka. Without them, a
 * producer would take a refused write for stored. The log has neither tickets nor reasons' texts.
 */
final class UnsentResults {
  private static final String REASON = "the reason's text was lost with the database; see the code";

  private final Cluster kafka;
  private final Topics topics;
  private final TiledLog anchored;
  private final Layout layout;
  private final Map<InputPartition, Long> reported;
  private final Map<InputPartition, Long> ends;
  private final List<Result> ofCommit = new ArrayList<>();
  private final List<Result> finals = new ArrayList<>();

  UnsentResults(Store store, TiledLog anchored) {
    this.kafka = store.kafka();
    this.topics = store.policy().topics();
    this.anchored = anchored;
    this.layout = kafka.layout();
    this.reported = kafka.groupOffsets(layout.partitions());
    this.ends = kafka.ends(layout.partitions());
  }

  /** Takes the next entry that the database lacks. */
  void observe(long index, Entry entry) {
    if (entry instanceof Entry.Committed commit) {
      close(commit);
    } else if (entry instanceof Entry.Refused e) {
      ofCommit.add(declined(e.from(), Outcome.REFUSED, e.code()));
    } else if (entry instanceof Entry.Rejected e) {
      ofCommit.add(declined(e.from(), Outcome.REJECTED, e.code()));
    } else if (entry instanceof Entry.Final e && read(e.erasure()) instanceof Entry.Erasure first) {
      finals.add(OpenErasure.of(e.erasure(), first, null).result(topics, Stage.FINAL));
    } else {
      Answers.of(index, entry, topics, null, erasure -> false).ifPresent(ofCommit::add);
    }
  }

  /** Sends the final results that no later commit shows to have been sent. */
  void finish() {
    send(finals);
  }

  private void close(Entry.Committed commit) {
    // A position in a topic that was recreated or set back would name some other record.
    List<Place> standing =
        commit.next().stream()
            .filter(
                next ->
                    layout
                        .topicId(next.partition())
                        .equals(commit.topics().get(next.partition().lane())))
            .filter(next -> isWithin(next, ends))
            .toList();
    if (standing.stream().anyMatch(next -> !isWithin(next, reported))) {
      Set<TopicPartition> partitions =
          standing.stream()
              .map(next -> kafka.toKafka(next.partition()))
              .collect(Collectors.toSet());
      ofCommit.removeIf(
          r ->
              !partitions.contains(
                  new TopicPartition(r.position().topic(), r.position().partition())));
      send(finals);
      send(ofCommit);
    } else if (!standing.isEmpty()) {
      // Results go out in the log's order, and the group's offsets move only after them.
      finals.clear();
    }
    ofCommit.clear();
  }

  private static boolean isWithin(Place next, Map<InputPartition, Long> limits) {
    return next.offset() <= limits.getOrDefault(next.partition(), 0L);
  }

  private void send(List<Result> results) {
    kafka.report(results.stream().map(Result::toJson).toList());
    results.clear();
  }

  private Entry read(long index) {
    return Entries.decode(anchored.entry(index));
  }

  private Result declined(Place from, Outcome outcome, String code) {
    return new Result(
        from.position(topics), null, outcome, new Reason(code, REASON), null, null, null);
  }
}
