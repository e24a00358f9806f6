package dev.lethe.operators.input;

import dev.lethe.operators.codec.Incoming;
import dev.lethe.store.Backends;
import dev.lethe.store.Store;
import java.util.UUID;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplitSerializer;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/**
 * Flink's Kafka reader, started from the database's offsets rather than a checkpoint's.
 *
 * <p>Every start and restart raises the fence and reads the offsets afresh. Whatever was staged and
 * not committed is read again. That is the only recovery path, whether the job comes from its last
 * checkpoint, an old savepoint or no state at all.
 */
public final class InputSource implements Source<Incoming, KafkaPartitionSplit, Boolean> {
  private static final long serialVersionUID = 1L;

  private final Backends backends;
  private final UUID deployment = UUID.randomUUID();

  public InputSource(Backends backends) {
    this.backends = backends;
  }

  @Override
  public Boundedness getBoundedness() {
    return Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public SourceReader<Incoming, KafkaPartitionSplit> createReader(SourceReaderContext context)
      throws Exception {
    return new InputReader(backends, context);
  }

  @Override
  public SplitEnumerator<KafkaPartitionSplit, Boolean> createEnumerator(
      SplitEnumeratorContext<KafkaPartitionSplit> context) {
    return new InputEnumerator(new Store(backends), deployment, context);
  }

  @Override
  public SplitEnumerator<KafkaPartitionSplit, Boolean> restoreEnumerator(
      SplitEnumeratorContext<KafkaPartitionSplit> context, Boolean nothing) {
    return createEnumerator(context);
  }

  @Override
  public SimpleVersionedSerializer<KafkaPartitionSplit> getSplitSerializer() {
    return new KafkaPartitionSplitSerializer();
  }

  @Override
  public SimpleVersionedSerializer<Boolean> getEnumeratorCheckpointSerializer() {
    return new SimpleVersionedSerializer<>() {
      @Override
      public int getVersion() {
        return 1;
      }

      @Override
      public byte[] serialize(Boolean nothing) {
        return new byte[0];
      }

      @Override
      public Boolean deserialize(int version, byte[] bytes) {
        return true;
      }
    };
  }
}
