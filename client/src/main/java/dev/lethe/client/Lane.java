package dev.lethe.client;

import dev.lethe.core.LetheException;
import dev.lethe.core.command.Outcome;
import dev.lethe.core.command.Position;
import dev.lethe.core.command.Reason;
import dev.lethe.core.command.Result;
import dev.lethe.core.seal.SealedRecord;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.TreeMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.TimeoutException;

/**
 * The unanswered commands of one partition, on their way from waiting to sent to acknowledged.
 *
 * <p>Everything in flight is sealed to one key. Any of it may come back because that key is gone,
 * and would then land behind whatever was sent in the meantime; so nothing goes out under a newer
 * key until all of it is answered. Only the dispatcher's thread uses a lane.
 */
final class Lane {
  private record Sent(Pending command, Future<RecordMetadata> acknowledgement) {}

  private final TopicPartition partition;
  private final Producer<byte[], byte[]> producer;
  private final KeyFeed keys;
  private final Window window;

  private final Queue<Pending> waiting =
      new PriorityQueue<>(Comparator.comparingLong(Pending::sequence));
  private final Deque<Sent> sent = new ArrayDeque<>();
  private final Map<Long, Pending> acknowledged = new LinkedHashMap<>();

  /** By offset. A result can arrive before Kafka has said which offset a command got. */
  private final NavigableMap<Long, Result> results = new TreeMap<>();

  private long lastAcknowledged = -1;
  private long answeredBelow;
  private long keyInFlight = KeyFeed.NO_KEY;
  private long destroyedKey = KeyFeed.NO_KEY;

  Lane(TopicPartition partition, Producer<byte[], byte[]> producer, KeyFeed keys, Window window) {
    this.partition = partition;
    this.producer = producer;
    this.keys = keys;
    this.window = window;
  }

  void add(Pending command) {
    waiting.add(command);
    // Otherwise something holds the lane up, and the next settle() tries again.
    if (waiting.size() == 1) {
      sendWaiting();
    }
  }

  /** Takes a result for this partition, which may be another client's or a repeat. */
  void offer(Result result) {
    if (isInFlight()) {
      results.putIfAbsent(result.position().offset(), result);
    }
  }

  /** Notes that every result for the offsets below this one has been offered. */
  void answeredBelow(long offset) {
    answeredBelow = offset;
  }

  /** Completes what can be completed and sends what may be sent. */
  void settle() {
    takeAcknowledgements();
    takeResults();
    takeStoredWrites();
    sendWaiting();
  }

  boolean lacksLiveKey() {
    return !waiting.isEmpty() && keys.keyId() <= destroyedKey;
  }

  boolean awaitsKafka() {
    return !sent.isEmpty() || (!waiting.isEmpty() && acknowledged.isEmpty());
  }

  /** Forgets every command; their futures are the caller's to fail. */
  void clear() {
    waiting.clear();
    sent.clear();
    acknowledged.clear();
    results.clear();
  }

  private boolean isInFlight() {
    return !sent.isEmpty() || !acknowledged.isEmpty();
  }

  private boolean maySend(long keyId) {
    return keyId > destroyedKey && (keyId == keyInFlight || !isInFlight());
  }

  private void sendWaiting() {
    while (!waiting.isEmpty() && maySend(keys.keyId())) {
      Pending next = waiting.element();
      byte[] record = keys.seal(next.payload());
      // The key may have changed since the loop asked.
      long keyId = SealedRecord.keyId(record);
      if (!maySend(keyId)) {
        return;
      }
      try {
        Future<RecordMetadata> acknowledgement =
            producer.send(
                new ProducerRecord<>(
                    partition.topic(), partition.partition(), next.timestampMs(), null, record));
        if (acknowledgement.isDone()) {
          metadata(acknowledgement);
        }
        sent.add(new Sent(waiting.remove(), acknowledgement));
        keyInFlight = keyId;
      } catch (TimeoutException e) {
        // The producer has no room or no metadata yet, and has not taken the record.
        return;
      } catch (KafkaException e) {
        fail(waiting.remove(), e);
      }
    }
  }

  private void takeAcknowledgements() {
    while (!sent.isEmpty() && sent.element().acknowledgement.isDone()) {
      Sent next = sent.remove();
      try {
        lastAcknowledged = metadata(next.acknowledgement).offset();
        acknowledged.put(lastAcknowledged, next.command);
      } catch (KafkaException e) {
        fail(next.command, e);
      }
    }
  }

  private void takeResults() {
    Map<Long, Result> decidable =
        sent.isEmpty() ? results : results.headMap(lastAcknowledged, true);
    for (Result result : decidable.values()) {
      Pending command = acknowledged.remove(result.position().offset());
      if (command == null) {
        continue;
      }
      if (result.reason() != null && result.reason().code().equals(Reason.INGEST_KEY_DESTROYED)) {
        destroyedKey = keyInFlight;
        waiting.add(command);
      } else {
        window.complete(command, result);
      }
    }
    decidable.clear();
  }

  private void takeStoredWrites() {
    Iterator<Map.Entry<Long, Pending>> byOffset = acknowledged.entrySet().iterator();
    while (byOffset.hasNext()) {
      Map.Entry<Long, Pending> entry = byOffset.next();
      long offset = entry.getKey();
      Pending command = entry.getValue();
      if (offset >= answeredBelow) {
        return;
      }
      if (command.isWrite()) {
        byOffset.remove();
        Position position = new Position(partition.topic(), partition.partition(), offset);
        window.complete(command, Result.of(position, command.header().ticket(), Outcome.STORED));
      }
    }
  }

  private void fail(Pending command, KafkaException cause) {
    window.fail(
        command,
        new LetheException(
            "Kafka did not confirm a command for " + partition + ": " + cause.getMessage(), cause));
  }

  private static RecordMetadata metadata(Future<RecordMetadata> done) {
    try {
      RecordMetadata metadata = done.get();
      if (!metadata.hasOffset()) {
        throw new KafkaException("the broker has the record but no longer knows its offset");
      }
      return metadata;
    } catch (ExecutionException e) {
      throw e.getCause() instanceof KafkaException cause ? cause : new KafkaException(e);
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
  }
}
