package dev.lethe.client;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.seal.IngestKey;
import dev.lethe.core.seal.Payload;
import dev.lethe.core.seal.Sealer;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Follows the key topic on a thread of its own, and seals to the newest key there. */
final class KeyFeed implements AutoCloseable {
  static final long NO_KEY = -1;

  private static final Logger LOG = LoggerFactory.getLogger(KeyFeed.class);
  private static final Duration PAUSE = Duration.ofMillis(200);

  /** The last record should do. A few more cost nothing and get past stray ones. */
  private static final int RECORDS_BACK = 100;

  private final Consumer<byte[], byte[]> consumer;
  private final TopicPartition partition;
  private final Thread thread = Daemons.repeating("keys", this::attempt, this::disconnect);
  private final CountDownLatch firstKey = new CountDownLatch(1);
  private volatile @Nullable Sealer sealer;
  private volatile String trouble = "is the Lethe job running?";

  KeyFeed(KafkaSettings settings, String topic) {
    consumer = settings.consumer("keys");
    partition = new TopicPartition(topic, 0);
    thread.start();
  }

  long keyId() {
    Sealer current = sealer;
    return current == null ? NO_KEY : current.key().id();
  }

  boolean awaitKey(Duration timeout) throws InterruptedException {
    return firstKey.await(timeout.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** Seals to the key that is current now. There must be one. */
  synchronized byte[] seal(Payload payload) {
    return Objects.requireNonNull(sealer).seal(payload);
  }

  String whyNoKey() {
    return "no ingest key is published on the topic " + partition.topic() + ": " + trouble;
  }

  @Override
  public void close() {
    Daemons.stop(thread);
  }

  private void attempt() throws InterruptedException {
    try {
      follow();
    } catch (InterruptException e) {
      throw e;
    } catch (KafkaException e) {
      trouble = e.toString();
      LOG.warn("Cannot read ingest keys from {}: {}", partition.topic(), trouble);
      Thread.sleep(1000);
    }
  }

  private void disconnect() {
    replace(null);
    consumer.close(CloseOptions.timeout(Duration.ZERO));
  }

  private void follow() throws InterruptedException {
    while (consumer.partitionsFor(partition.topic()).isEmpty()) {
      Thread.sleep(PAUSE.toMillis());
    }
    List<TopicPartition> only = List.of(partition);
    consumer.assign(only);
    long start = consumer.beginningOffsets(only).getOrDefault(partition, 0L);
    long end = consumer.endOffsets(only).getOrDefault(partition, 0L);
    consumer.seek(partition, Math.max(start, end - RECORDS_BACK));
    IngestKey newest = null;
    while (true) {
      for (ConsumerRecord<byte[], byte[]> record : consumer.poll(PAUSE)) {
        newest = newer(newest, record);
      }
      // Not before the end is reached: the keys on the way there are mostly destroyed.
      if (newest != null && consumer.position(partition) >= end) {
        adopt(newest);
        newest = null;
      }
      Sealer current = sealer;
      if (current != null) {
        current.expire();
      }
    }
  }

  private @Nullable IngestKey newer(
      @Nullable IngestKey newest, ConsumerRecord<byte[], byte[]> record) {
    if (record.value() == null) {
      return newest;
    }
    try {
      IngestKey key = IngestKey.parse(record.value());
      return key.id() > (newest == null ? keyId() : newest.id()) ? key : newest;
    } catch (IntegrityException e) {
      ignore(e);
      return newest;
    }
  }

  private void adopt(IngestKey key) {
    try {
      replace(new Sealer(key));
      firstKey.countDown();
    } catch (IntegrityException e) {
      ignore(e);
    }
  }

  private void ignore(IntegrityException unusable) {
    trouble = String.valueOf(unusable.getMessage());
    LOG.warn("Ignoring a record of {}: {}", partition.topic(), trouble);
  }

  private synchronized void replace(@Nullable Sealer next) {
    Sealer old = sealer;
    if (old != null) {
      old.close();
    }
    sealer = next;
  }
}
