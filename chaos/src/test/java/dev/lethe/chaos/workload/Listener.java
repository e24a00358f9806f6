package dev.lethe.chaos.workload;

import dev.lethe.core.command.Result;
import dev.lethe.core.command.Stage;
import dev.lethe.core.command.Topics;
import dev.lethe.core.seal.IngestKey;
import dev.lethe.store.Backends;
import dev.lethe.store.Pause;
import dev.lethe.store.vault.Vault;
import dev.lethe.store.vault.VaultUnavailableException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** Follows what the job publishes: ingest keys and results. */
public final class Listener implements AutoCloseable {
  private static final Duration POLL = Duration.ofMillis(100);

  private final Topics topics;
  private final KafkaConsumer<byte[], byte[]> consumer;
  private final Vault vault;
  private final ExecutorService thread = Executors.newSingleThreadExecutor();
  private final Future<?> following;
  private final Queue<Result> results = new ConcurrentLinkedQueue<>();
  private final Map<Long, List<String>> rootsAtFinal = new ConcurrentHashMap<>();
  private volatile IngestKey key;
  private volatile boolean closed;

  public Listener(Backends backends) {
    topics = backends.policy().topics();
    vault = backends.vault();
    consumer =
        new KafkaConsumer<>(
            backends.kafka(), new ByteArrayDeserializer(), new ByteArrayDeserializer());
    following = thread.submit(this::follow);
  }

  /** Returns the newest ingest key, once there is one. */
  public Optional<IngestKey> key() {
    return Optional.ofNullable(key);
  }

  public List<Result> results() {
    if (following.isDone()) {
      Pause.join(following, "follow the results");
    }
    return List.copyOf(results);
  }

  /** Returns, for each erasure, the roots that the vault had when it was first reported final. */
  public Map<Long, List<String>> rootsAtFinal() {
    return Map.copyOf(rootsAtFinal);
  }

  @Override
  public void close() {
    closed = true;
    thread.shutdown();
  }

  private void follow() {
    try (consumer;
        vault) {
      consumer.assign(
          List.of(new TopicPartition(topics.keys(), 0), new TopicPartition(topics.results(), 0)));
      consumer.seekToBeginning(consumer.assignment());
      while (!closed) {
        ConsumerRecords<byte[], byte[]> records = consumer.poll(POLL);
        records.records(topics.keys()).forEach(record -> adopt(IngestKey.parse(record.value())));
        List<Result> batch = new ArrayList<>();
        records
            .records(topics.results())
            .forEach(record -> batch.add(Result.parse(record.value())));
        List<Result> finals = batch.stream().filter(r -> r.stage() == Stage.FINAL).toList();
        if (!finals.isEmpty()) {
          List<String> roots = roots();
          finals.forEach(result -> rootsAtFinal.putIfAbsent(result.certificate(), roots));
        }
        results.addAll(batch);
      }
    }
  }

  private List<String> roots() {
    try {
      return vault.roots();
    } catch (VaultUnavailableException deletedWhileListed) {
      return vault.roots();
    }
  }

  private void adopt(IngestKey published) {
    if (key == null || published.id() > key.id()) {
      key = published;
    }
  }
}
