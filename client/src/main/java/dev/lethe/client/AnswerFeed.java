package dev.lethe.client;

import dev.lethe.core.LetheException;
import dev.lethe.core.command.Result;
import dev.lethe.core.command.Topics;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RetriableException;
import org.jspecify.annotations.Nullable;

/**
 * Reads the job's answers on a thread of its own: the results topic, and the group's offsets.
 *
 * <p>A stored write has no result, so silence must be proven. The job commits an offset only after
 * the results below it; this class therefore reads the offsets, then the end of the results topic,
 * and passes the offsets on once it has read that far. If it ever loses a result it fails every
 * unanswered command rather than call one stored.
 */
final class AnswerFeed implements AutoCloseable {
  private static final Duration TICK = Duration.ofMillis(10);
  private static final Duration IDLE_TICK = Duration.ofMillis(50);
  private static final Duration PROBE_INTERVAL = Duration.ofMillis(20);
  private static final Duration RETRY_PAUSE = Duration.ofMillis(200);

  /** The group's offsets, and an end of the results topic that was read after them. */
  private record Mark(Map<TopicPartition, Long> committed, long resultsEnd) {}

  private final Consumer<byte[], byte[]> consumer;
  private final Admin admin;
  private final Topics topics;
  private final TopicPartition results;
  private final Window window;
  private final Dispatcher dispatcher;
  private final Thread thread = Daemons.repeating("answers", this::attempt, this::disconnect);
  private @Nullable String trouble;

  AnswerFeed(KafkaSettings settings, Topics topics, Window window, Dispatcher dispatcher) {
    this.topics = topics;
    this.results = new TopicPartition(topics.results(), 0);
    this.window = window;
    this.dispatcher = dispatcher;
    this.consumer = settings.consumer("results");
    try {
      this.admin = settings.admin();
    } catch (RuntimeException e) {
      consumer.close();
      throw e;
    }
    thread.start();
  }

  @Override
  public void close() {
    Daemons.stop(thread);
  }

  private void attempt() throws InterruptedException {
    try {
      follow(connect());
    } catch (RetriableException e) {
      // Only connecting ends this way, and nothing has been sent by then.
      trouble = e.getMessage();
      settle(List.of(), Map.of());
    } catch (InterruptException e) {
      throw e;
    } catch (RuntimeException e) {
      dispatcher.disconnect(lost(e));
    }
    Thread.sleep(RETRY_PAUSE.toMillis());
  }

  private void disconnect() {
    consumer.close(CloseOptions.timeout(Duration.ZERO));
    admin.close(Duration.ZERO);
  }

  /** Fixes where results are read from before any command can go out, and returns that offset. */
  private long connect() throws InterruptedException {
    List<String> names = List.of(topics.writes(), topics.commands(), topics.results());
    Map<String, Integer> counts = new HashMap<>();
    await(admin.describeTopics(names).allTopicNames())
        .forEach((name, topic) -> counts.put(name, topic.partitions().size()));
    if (!Objects.equals(counts.get(topics.results()), 1)) {
      throw new LetheException("the topic must have exactly one partition");
    }
    long end = await(resultsEnd());
    consumer.assign(List.of(results));
    consumer.seek(results, end);
    trouble = null;
    dispatcher.connect(counts);
    return end;
  }

  private void follow(long start) throws InterruptedException {
    long position = start;
    Map<TopicPartition, Long> answered = Map.of();
    CompletableFuture<Mark> probe = null;
    long probedAtNanos = System.nanoTime();
    while (true) {
      ConsumerRecords<byte[], byte[]> records = poll();
      OffsetAndMetadata next = records.nextOffsets().get(results);
      position = next == null ? position : next.offset();
      if (!window.isBusy()) {
        continue;
      }
      if (probe != null && probe.isDone()) {
        try {
          Mark mark = await(probe);
          trouble = null;
          if (position >= mark.resultsEnd) {
            answered = mark.committed;
            probe = null;
          }
        } catch (RetriableException e) {
          trouble = e.getMessage();
          probe = null;
        }
      }
      if (probe == null && System.nanoTime() - probedAtNanos >= PROBE_INTERVAL.toNanos()) {
        probedAtNanos = System.nanoTime();
        probe = probe(answered);
      }
      List<Result> parsed = new ArrayList<>(records.count());
      records.forEach(r -> parsed.add(Result.parse(r.value() == null ? new byte[0] : r.value())));
      settle(parsed, answered);
    }
  }

  private ConsumerRecords<byte[], byte[]> poll() {
    try {
      return consumer.poll(window.isBusy() ? TICK : IDLE_TICK);
    } catch (RetriableException e) {
      trouble = e.getMessage();
      return ConsumerRecords.empty();
    }
  }

  private CompletableFuture<Mark> probe(Map<TopicPartition, Long> answered) {
    return admin
        .listConsumerGroupOffsets(topics.group())
        .partitionsToOffsetAndMetadata()
        .toCompletionStage()
        .toCompletableFuture()
        .thenCompose(
            offsets -> {
              Map<TopicPartition, Long> committed = new HashMap<>();
              offsets.forEach(
                  (partition, at) -> committed.put(partition, at == null ? 0 : at.offset()));
              return committed.equals(answered)
                  ? CompletableFuture.completedFuture(new Mark(answered, 0))
                  : resultsEnd().thenApply(end -> new Mark(committed, end));
            });
  }

  private CompletableFuture<Long> resultsEnd() {
    return admin
        .listOffsets(Map.of(results, OffsetSpec.latest()))
        .partitionResult(results)
        .toCompletionStage()
        .toCompletableFuture()
        .thenApply(info -> info.offset());
  }

  /** Waits for the dispatcher, so that results never pile up in front of it. */
  private void settle(List<Result> parsed, Map<TopicPartition, Long> answered)
      throws InterruptedException {
    outcome(dispatcher.settle(parsed, answered, trouble));
  }

  /** Waits for Kafka while the dispatcher goes on checking the time. */
  private <T> T await(Future<T> request) throws InterruptedException {
    while (!request.isDone()) {
      Thread.sleep(TICK.toMillis());
      settle(List.of(), Map.of());
    }
    return outcome(request);
  }

  private static <T> T outcome(Future<T> future) throws InterruptedException {
    try {
      return future.get();
    } catch (ExecutionException e) {
      throw e.getCause() instanceof RuntimeException cause ? cause : new IllegalStateException(e);
    }
  }

  private LetheException lost(RuntimeException cause) {
    return new LetheException(
        "cannot follow the answers on %s, and commands already sent may still apply: %s"
            .formatted(topics.results(), cause.getMessage()),
        cause);
  }
}
