package dev.lethe.client;

import dev.lethe.core.LetheException;
import dev.lethe.core.command.Result;
import dev.lethe.core.command.Topics;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The one thread that owns the lanes. Each method hands work to it, so the lanes need no locks and
 * see commands and answers in the order they were handed over.
 */
final class Dispatcher {
  private static final Logger LOG = LoggerFactory.getLogger(Dispatcher.class);
  private static final Duration WARN_AFTER = Duration.ofSeconds(30);

  private final Producer<byte[], byte[]> producer;
  private final KeyFeed keys;
  private final Window window;
  private final Topics topics;
  private final Duration timeout;
  private final ExecutorService executor = Executors.newSingleThreadExecutor(this::newThread);
  private final Map<TopicPartition, Lane> lanes = new HashMap<>();
  private Map<String, Integer> partitionCounts = Map.of();
  private boolean warned;
  private volatile @Nullable Thread thread;

  Dispatcher(
      Producer<byte[], byte[]> producer,
      KeyFeed keys,
      Window window,
      Topics topics,
      Duration timeout) {
    this.producer = producer;
    this.keys = keys;
    this.window = window;
    this.topics = topics;
    this.timeout = timeout;
  }

  boolean isCurrentThread() {
    return Thread.currentThread().equals(thread);
  }

  void submit(Pending command) {
    run(
        () -> {
          window.add(command);
          if (!partitionCounts.isEmpty()) {
            route(command);
          }
        });
  }

  /** Lets commands go out. From now on no result may be missed. */
  void connect(Map<String, Integer> counts) {
    run(
        () -> {
          partitionCounts = counts;
          window.commands().forEach(this::route);
        });
  }

  /** Fails every command, and holds later ones back until the next {@link #connect}. */
  void disconnect(LetheException failure) {
    run(
        () -> {
          partitionCounts = Map.of();
          lanes.clear();
          failAll(failure);
        });
  }

  /**
   * Passes on what the job has said, and checks the time.
   *
   * @param answeredBelow input offsets whose results are all in this call or earlier ones
   * @param trouble Kafka's latest complaint, if any
   * @return a future that ends when this is done
   */
  Future<?> settle(
      List<Result> results, Map<TopicPartition, Long> answeredBelow, @Nullable String trouble) {
    return executor.submit(
        guarded(
            () -> {
              results.forEach(this::offer);
              answeredBelow.forEach((partition, offset) -> lane(partition).answeredBelow(offset));
              lanes.values().forEach(Lane::settle);
              checkProgress(trouble);
            }));
  }

  CompletableFuture<Void> drained() {
    return CompletableFuture.completedFuture(window)
        .thenComposeAsync(Window::drained, executor)
        // A future runs its newest dependent first, so this gets in line behind the users'
        // callbacks.
        .whenCompleteAsync((done, failure) -> {}, executor);
  }

  /** Fails what is left and ends the thread. */
  Future<?> stop() {
    disconnect(new LetheException("the client closed before the answer; the command may apply"));
    Future<?> stopped = executor.submit(() -> producer.close(Duration.ZERO));
    executor.shutdown();
    return stopped;
  }

  private void route(Pending command) {
    int partitions = Objects.requireNonNull(partitionCounts.get(command.topic()));
    lane(new TopicPartition(command.topic(), command.header().subject().partition(partitions)))
        .add(command);
  }

  private Lane lane(TopicPartition partition) {
    return lanes.computeIfAbsent(partition, p -> new Lane(p, producer, keys, window));
  }

  private void offer(Result result) {
    Lane lane =
        lanes.get(new TopicPartition(result.position().topic(), result.position().partition()));
    if (lane != null) {
      lane.offer(result);
    }
  }

  private void checkProgress(@Nullable String trouble) {
    Duration stalled = window.stalledFor();
    if (stalled.compareTo(timeout) >= 0) {
      failAll(
          new LetheException(
              "gave up after "
                  + timeout.toMillis() / 1000.0
                  + " s without an answer: "
                  + diagnose(trouble)));
    } else if (stalled.compareTo(WARN_AFTER) < 0) {
      warned = false;
    } else if (!warned) {
      warned = true;
      LOG.warn("Still waiting for an answer: {}", diagnose(trouble));
    }
  }

  private String diagnose(@Nullable String trouble) {
    String detail = trouble == null ? "" : " (" + trouble + ")";
    if (partitionCounts.isEmpty()) {
      return "Kafka cannot be reached, or lacks one of the topics %s, %s and %s%s"
          .formatted(topics.writes(), topics.commands(), topics.results(), detail);
    }
    if (keys.keyId() == KeyFeed.NO_KEY) {
      return keys.whyNoKey();
    }
    if (lanes.values().stream().anyMatch(Lane::lacksLiveKey)) {
      return "ingest key %d is destroyed and no newer one is published on the topic %s"
          .formatted(keys.keyId(), topics.keys());
    }
    if (lanes.values().stream().anyMatch(Lane::awaitsKafka)) {
      return "Kafka has not confirmed the commands, which may still apply" + detail;
    }
    return "the commands are in Kafka and may still apply; is the Lethe job running?" + detail;
  }

  private void failAll(LetheException failure) {
    lanes.values().forEach(Lane::clear);
    window.commands().forEach(command -> window.fail(command, failure));
  }

  private void run(Runnable work) {
    executor.execute(guarded(work));
  }

  /** After a surprise the lanes cannot be trusted, and nobody should wait on them. */
  private Runnable guarded(Runnable work) {
    return () -> {
      try {
        work.run();
      } catch (RuntimeException e) {
        failAll(new LetheException("the client failed; unanswered commands may still apply", e));
      }
    };
  }

  private Thread newThread(Runnable work) {
    Thread created = Daemons.create("dispatcher", work);
    thread = created;
    return created;
  }
}
