package dev.lethe.operators.input;

import dev.lethe.core.LetheException;
import dev.lethe.core.input.InputPartition;
import dev.lethe.operators.flink.Failures;
import dev.lethe.store.Head;
import dev.lethe.store.Installation;
import dev.lethe.store.Store;
import dev.lethe.store.attempt.Attempts;
import dev.lethe.store.attempt.Offsets;
import dev.lethe.store.kafka.Layout;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Begins each attempt and hands out its partitions.
 *
 * <p>All tasks of the job are connected, so any failure restarts every reader. Calls to the outside
 * run on the context's one worker thread, which alone uses the store.
 */
final class InputEnumerator implements SplitEnumerator<KafkaPartitionSplit, Boolean> {
  private static final Logger LOG = LoggerFactory.getLogger(InputEnumerator.class);
  private static final long WATCH_INTERVAL_MS = 1000;

  /** What one round of readers is given. */
  private record Grant(int round, long fence, Layout layout, Map<InputPartition, Long> starts) {}

  private final Store store;
  private final UUID deployment;
  private final SplitEnumeratorContext<KafkaPartitionSplit> context;

  /** Counts restarts, so that an answer for readers that are gone is dropped. */
  private volatile int round;

  /** Closing fails a question to Kafka that is on its way, which is no cause for a warning. */
  private volatile boolean closed;

  /** The worker thread's last grant. */
  private @Nullable Grant granted;

  InputEnumerator(
      Store store, UUID deployment, SplitEnumeratorContext<KafkaPartitionSplit> context) {
    this.store = store;
    this.deployment = deployment;
    this.context = context;
  }

  @Override
  public void start() {
    context.callAsync(this::watch, this::deliver, WATCH_INTERVAL_MS, WATCH_INTERVAL_MS);
  }

  @Override
  public void addReader(int subtask) {
    if (allRegistered()) {
      int current = round;
      context.callAsync(() -> begin(current), this::deliver);
    }
  }

  /** Flink calls this for every reader that restarts, even one without splits. */
  @Override
  @SuppressWarnings("NonAtomicVolatileUpdate") // Only the coordinator's thread writes it.
  public void addSplitsBack(List<KafkaPartitionSplit> splits, int subtask) {
    round++;
  }

  @Override
  public void handleSplitRequest(int subtask, @Nullable String host) {}

  @Override
  public Boolean snapshotState(long checkpointId) {
    return true;
  }

  @Override
  public void close() {
    closed = true;
    store.close();
  }

  private Optional<Grant> begin(int current) {
    Installation.prepare(store);
    long fence =
        store
            .db()
            .getExclusive(
                tx -> {
                  Head.read(tx).requireLive();
                  return Attempts.begin(tx, deployment);
                });
    Layout layout = store.kafka().layout();
    granted =
        new Grant(current, fence, layout, Offsets.claim(store, fence, layout, layout.partitions()));
    LOG.info("Attempt {} starts at {}", fence, granted.starts());
    return Optional.of(granted);
  }

  /** Picks up new partitions, and ends the attempt if a topic or the fence has been replaced. */
  private Optional<Grant> watch() {
    Grant last = granted;
    if (last == null || last.round() != round) {
      return Optional.empty();
    }
    store.db().get(Head::read).requireFence(last.fence());
    Layout layout;
    try {
      layout = store.kafka().layout();
    } catch (LetheException e) {
      if (e.getCause() instanceof UnknownTopicOrPartitionException) {
        throw e;
      }
      if (!closed) {
        LOG.warn("Could not look for new partitions", e);
      }
      return Optional.empty();
    }
    if (!layout.topicIds().equals(last.layout().topicIds())) {
      throw new LetheException("an input topic was recreated; starting again from its beginning");
    }
    List<InputPartition> added = new ArrayList<>(layout.partitions());
    added.removeAll(last.layout().partitions());
    if (added.isEmpty()) {
      return Optional.empty();
    }
    // Brokers learn of new partitions one by one, so a later answer may have fewer again.
    Layout known =
        new Layout(
            layout.topicIds(),
            Stream.concat(last.layout().partitions().stream(), added.stream()).toList());
    granted =
        new Grant(
            last.round(), last.fence(), known, Offsets.claim(store, last.fence(), layout, added));
    return Optional.of(granted);
  }

  private void deliver(Optional<Grant> answer, @Nullable Throwable failure) {
    if (failure != null) {
      throw Failures.forFlink(failure);
    }
    answer.filter(grant -> grant.round() == round && allRegistered()).ifPresent(this::assign);
  }

  private void assign(Grant grant) {
    for (int subtask : context.registeredReaders().keySet()) {
      context.sendEventToSourceReader(subtask, new AttemptStarted(grant.fence()));
    }
    grant
        .starts()
        .forEach(
            (partition, offset) -> {
              TopicPartition at =
                  new TopicPartition(
                      partition.lane().topic(store.policy().topics()), partition.number());
              context.assignSplit(
                  new KafkaPartitionSplit(at, offset),
                  partition.number() % context.currentParallelism());
            });
  }

  private boolean allRegistered() {
    return context.registeredReaders().size() == context.currentParallelism();
  }
}
