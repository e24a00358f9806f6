package dev.lethe.client;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.Rejection;
import dev.lethe.core.command.Topics;
import dev.lethe.core.seal.Payload;
import java.time.Duration;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/**
 * A producer's {@code value.serializer} that seals each command to the current ingest key. It
 * follows the key topic with the producer's own connection settings. Use it with {@link
 * SubjectPartitioner}.
 *
 * <p>It sees no results, so it cannot resend: a record that reaches Kafka after its key's grace
 * period is rejected on the results topic. {@link LetheClient} handles that.
 */
public final class SealingSerializer implements Serializer<Command> {
  /** The producer property that names the deployment's topic prefix; by default "lethe". */
  public static final String PREFIX_CONFIG = "lethe.topic.prefix";

  private @Nullable KeyFeed keys;
  private Duration maxBlock = Duration.ofMinutes(1);

  @Override
  public void configure(Map<String, ?> configs, boolean isKey) {
    if (isKey) {
      throw new ConfigException("SealingSerializer is a value.serializer; set no record key");
    }
    Object maxBlockMs = configs.get(ProducerConfig.MAX_BLOCK_MS_CONFIG);
    if (ConfigDef.parseType(ProducerConfig.MAX_BLOCK_MS_CONFIG, maxBlockMs, ConfigDef.Type.LONG)
        instanceof Long millis) {
      maxBlock = Duration.ofMillis(millis);
    }
    Object prefix = configs.get(PREFIX_CONFIG);
    Topics topics = prefix == null ? Topics.DEFAULT : new Topics(prefix.toString());
    close();
    keys = new KeyFeed(new KafkaSettings(configs), topics.keys());
  }

  /** Seals the command, after waiting up to {@code max.block.ms} for the first key. */
  @Override
  public byte[] serialize(String topic, @Nullable Command command) {
    KeyFeed feed = keys;
    if (feed == null) {
      throw new SerializationException(
          "SealingSerializer is not configured: name its class in value.serializer, or call"
              + " configure() with the producer's settings");
    }
    if (command == null) {
      throw new SerializationException("a record needs a command; to erase, send Command.erase");
    }
    try {
      if (!feed.awaitKey(maxBlock)) {
        throw new SerializationException(feed.whyNoKey());
      }
      return feed.seal(Payload.of(command));
    } catch (Rejection e) {
      throw new SerializationException(e.reason().message(), e);
    } catch (InterruptedException e) {
      throw new InterruptException(e);
    }
  }

  @Override
  public void close() {
    if (keys != null) {
      keys.close();
      keys = null;
    }
  }
}
