package dev.lethe.embedded;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.util.Optional;
import kafka.server.BrokerServer;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.storage.internals.log.UnifiedLog;
import scala.Option;
import scala.jdk.javaapi.CollectionConverters;

/**
 * Closes a partition's open segment once trimming reaches into it.
 *
 * <p>Kafka never deletes an open segment for being trimmed, and closes one only on an append. On a
 * quiet topic, trimmed records that were sent in clear would otherwise stay on disk for good.
 */
final class SegmentRoller {
  private static final long PERIOD_MS = 500;

  private SegmentRoller() {}

  /** Runs on the started broker's own scheduler, and so stops with it. */
  static void attach(KafkaRaftServer server) throws ReflectiveOperationException {
    // No setting or request rolls a segment, and the broker has no accessor.
    Field field = KafkaRaftServer.class.getDeclaredField("broker");
    field.setAccessible(true);
    BrokerServer broker = (BrokerServer) ((Option<?>) field.get(server)).get();
    var unused =
        broker.kafkaScheduler().schedule("roll-trimmed", () -> roll(broker), PERIOD_MS, PERIOD_MS);
  }

  private static void roll(BrokerServer broker) {
    for (UnifiedLog log : CollectionConverters.asJava(broker.logManager().allLogs())) {
      if (log.logStartOffset() > log.activeSegment().baseOffset()) {
        try {
          log.roll(Optional.empty());
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
    }
  }
}
