package dev.lethe.operators.input;

import dev.lethe.core.command.Topics;
import dev.lethe.core.input.InputPartition;
import dev.lethe.core.input.Lane;
import dev.lethe.core.input.Place;
import dev.lethe.operators.codec.Incoming;
import dev.lethe.operators.codec.IncomingCodec;
import dev.lethe.operators.flink.CodecType;
import dev.lethe.store.Backends;
import dev.lethe.store.kafka.Cluster;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.ReaderOutput;
import org.apache.flink.api.connector.source.SourceEvent;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.connector.kafka.source.split.KafkaPartitionSplit;
import org.apache.flink.core.io.InputStatus;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;

/** The connector's reader, with the fence stamped on each record and no offsets in checkpoints. */
final class InputReader implements SourceReader<Incoming, KafkaPartitionSplit> {
  private final Stamper stamper;
  private final SourceReader<Incoming, KafkaPartitionSplit> kafka;

  private final CompletableFuture<Void> started = new CompletableFuture<>();
  private boolean announced;

  InputReader(Backends backends, SourceReaderContext context) throws Exception {
    Topics topics = backends.policy().topics();
    stamper = new Stamper(topics.writes());
    kafka =
        KafkaSource.<Incoming>builder()
            .setProperties(Cluster.readerProperties(backends.kafka()))
            .setTopics(topics.writes(), topics.commands())
            .setGroupId(topics.group())
            // Never used to start. It is the choice that leaves auto.offset.reset at "none".
            .setStartingOffsets(OffsetsInitializer.committedOffsets())
            // The results sink commits the group's offsets, once the results are out.
            .setProperty("commit.offsets.on.checkpoint", "false")
            .setDeserializer(stamper)
            .build()
            .createReader(context);
  }

  @Override
  public void start() {
    kafka.start();
  }

  @Override
  public void handleSourceEvents(SourceEvent event) {
    long fence = ((AttemptStarted) event).fence();
    if (stamper.fence != 0 && stamper.fence != fence) {
      throw new IllegalStateException("a reader outlived its attempt");
    }
    stamper.fence = fence;
    started.complete(null);
  }

  @Override
  public void addSplits(List<KafkaPartitionSplit> splits) {
    kafka.addSplits(splits);
  }

  @Override
  public InputStatus pollNext(ReaderOutput<Incoming> output) throws Exception {
    if (started.isDone() && !announced) {
      announced = true;
      output.collect(new Incoming(stamper.fence, Place.NOWHERE, 0, false, null));
    }
    return kafka.pollNext(output);
  }

  @Override
  public CompletableFuture<Void> isAvailable() {
    return announced ? kafka.isAvailable() : started;
  }

  @Override
  public List<KafkaPartitionSplit> snapshotState(long checkpointId) {
    return List.of();
  }

  @Override
  public void notifyNoMoreSplits() {
    kafka.notifyNoMoreSplits();
  }

  @Override
  public void close() throws Exception {
    kafka.close();
  }

  private static final class Stamper implements KafkaRecordDeserializationSchema<Incoming> {
    private static final long serialVersionUID = 1L;

    private final String writesTopic;
    private long fence;

    Stamper(String writesTopic) {
      this.writesTopic = writesTopic;
    }

    @Override
    public void deserialize(ConsumerRecord<byte[], byte[]> record, Collector<Incoming> out) {
      Lane lane = record.topic().equals(writesTopic) ? Lane.WRITES : Lane.COMMANDS;
      Place place = new Place(new InputPartition(lane, record.partition()), record.offset());
      // A producer can leave the timestamp out, which Kafka gives as -1.
      long sentAtMs = record.timestamp() < 0 ? System.currentTimeMillis() : record.timestamp();
      out.collect(new Incoming(fence, place, sentAtMs, record.key() != null, record.value()));
    }

    @Override
    public TypeInformation<Incoming> getProducedType() {
      return new CodecType<>(new IncomingCodec());
    }
  }
}
