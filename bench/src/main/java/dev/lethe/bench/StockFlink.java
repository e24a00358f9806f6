package dev.lethe.bench;

import dev.lethe.core.crypto.Primitives;
import dev.lethe.core.crypto.Secret;
import dev.lethe.core.input.InputPartition;
import dev.lethe.core.input.Lane;
import dev.lethe.core.input.Place;
import dev.lethe.core.seal.Opener;
import dev.lethe.core.subject.Decoder;
import dev.lethe.core.subject.MemoryRow;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.Pepper;
import dev.lethe.core.subject.Ref;
import dev.lethe.core.subject.Request;
import dev.lethe.core.subject.SubjectKey;
import dev.lethe.operators.codec.RefCodec;
import dev.lethe.operators.codec.RequestCodec;
import dev.lethe.operators.flink.CodecType;
import dev.lethe.operators.flink.Initializer;
import dev.lethe.store.Store;
import dev.lethe.store.db.Database;
import dev.lethe.store.db.Tx;
import dev.lethe.store.kafka.Cluster;
import dev.lethe.store.keyring.Keyring;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.serialization.DeserializationSchema;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.connector.jdbc.JdbcExactlyOnceOptions;
import org.apache.flink.connector.jdbc.JdbcExecutionOptions;
import org.apache.flink.connector.jdbc.core.datastream.sink.JdbcSink;
import org.apache.flink.connector.kafka.source.KafkaSource;
import org.apache.flink.connector.kafka.source.enumerator.initializer.OffsetsInitializer;
import org.apache.flink.connector.kafka.source.reader.deserializer.KafkaRecordDeserializationSchema;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.util.Collector;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.postgresql.xa.PGXADataSource;

/**
 * What a team would otherwise build: the same source, decoding and encryption, into the JDBC
 * connector's exactly-once sink. Keys live in memory. There is no state, no keyring and no log.
 */
final class StockFlink {
  /** The job runs in this JVM. These tell the timer when to look for each task's last row. */
  private static final LongAdder SEEN = new LongAdder();

  private static final Map<Integer, AtomicReference<MemoryRow>> LAST_ROWS =
      new ConcurrentHashMap<>();

  /** What its user can tune. */
  record Tuning(int batchRows, int checkpointMs, boolean rewriteInserts) {}

  static final List<Tuning> TUNINGS =
      List.of(
          new Tuning(128, 500, true),
          new Tuning(1024, 500, true),
          new Tuning(1024, 500, false),
          new Tuning(512, 1000, true));

  private StockFlink() {}

  /** Reads a site's waiting writes, and returns how many a second were committed. */
  static double run(Lab lab, Site input, int count, Tuning tuning) throws Exception {
    SEEN.reset();
    LAST_ROWS.clear();
    try (BaselineDatabase baseline = new BaselineDatabase(lab);
        Database db = new Database(() -> lab.connect(baseline.url), null)) {
      String url = baseline.url;
      String user = lab.postgres.user();
      String password = lab.postgres.password();
      boolean rewrite = tuning.rewriteInserts();
      JdbcSink<MemoryRow> sink =
          JdbcSink.<MemoryRow>builder()
              .withQueryStatement(BaselineDatabase.INSERT, BaselineDatabase::bind)
              .withExecutionOptions(
                  JdbcExecutionOptions.builder()
                      .withBatchSize(tuning.batchRows())
                      .withMaxRetries(0)
                      .build())
              .buildExactlyOnce(
                  JdbcExactlyOnceOptions.builder().withTransactionPerConnection(true).build(),
                  () -> {
                    PGXADataSource source = new PGXADataSource();
                    source.setUrl(url);
                    source.setUser(user);
                    source.setPassword(password);
                    source.setReWriteBatchedInserts(rewrite);
                    return source;
                  });
      lab.settle();
      long startNanos = System.nanoTime();
      lab.flink.submit("Stock", env -> build(env, input.store, sink, tuning));
      lab.await(() -> SEEN.sum() == count && db.get(StockFlink::hasLastRows));
      double seconds = Figures.secondsSince(startNanos);
      lab.flink.cancel();
      baseline.expectMemories(count);
      return count / seconds;
    }
  }

  private static void build(
      StreamExecutionEnvironment env, Store input, JdbcSink<MemoryRow> sink, Tuning tuning) {
    long id = input.db().get(Keyring::newestIngestKey);
    byte[] ingestKey;
    try (Secret secret = input.keyring().ingestKey(id).orElseThrow()) {
      ingestKey = secret.exposeSecret();
    }
    env.enableCheckpointing(tuning.checkpointMs());
    env.getConfig().enableObjectReuse();
    KafkaSource<Request> source =
        KafkaSource.<Request>builder()
            .setProperties(Cluster.readerProperties(input.backends().kafka()))
            .setTopics(input.policy().topics().writes())
            .setStartingOffsets(OffsetsInitializer.earliest())
            .setDeserializer(new Decode(ingestKey))
            .build();
    env.fromSource(source, WatermarkStrategy.noWatermarks(), "Kafka")
        .keyBy(Request::ref, new CodecType<>(new RefCodec()))
        .map(new Encrypt())
        .sinkTo(sink);
  }

  private static boolean hasLastRows(Tx tx) throws SQLException {
    for (AtomicReference<MemoryRow> last : LAST_ROWS.values()) {
      MemoryRow row = last.get();
      if (row != null
          && tx.number(
                  "SELECT count(*) FROM lethe.memories WHERE leaf = ? AND digest = ?",
                  row.leaf(),
                  row.digest())
              == 0) {
        return false;
      }
    }
    return true;
  }

  private static final class Decode implements KafkaRecordDeserializationSchema<Request> {
    private static final long serialVersionUID = 1L;
    private static final Place ANYWHERE = new Place(new InputPartition(Lane.WRITES, 0), 0);

    private final byte[] ingestKey;
    private final byte[] pepper = Primitives.random(Secret.KEY_BYTES);
    private transient Decoder decoder;

    Decode(byte[] ingestKey) {
      this.ingestKey = ingestKey;
    }

    @Initializer
    @Override
    public void open(DeserializationSchema.InitializationContext context) {
      Opener opener = new Opener(id -> Optional.of(Secret.of(ingestKey.clone())));
      decoder = new Decoder(new Pepper(Secret.of(pepper.clone())), opener, Set.of("consent"));
    }

    @Override
    public void deserialize(ConsumerRecord<byte[], byte[]> record, Collector<Request> out) {
      out.collect(decoder.decode(1, ANYWHERE, record.timestamp(), false, record.value()));
    }

    @Override
    public TypeInformation<Request> getProducedType() {
      return new CodecType<>(new RequestCodec());
    }
  }

  private static final class Encrypt extends RichMapFunction<Request, MemoryRow> {
    private static final long serialVersionUID = 1L;

    private transient Map<Ref, SubjectKey> keys;
    private transient AtomicReference<MemoryRow> last;
    private transient long serial;

    @Initializer
    @Override
    public void open(OpenContext context) {
      keys = new HashMap<>();
      last = new AtomicReference<>();
      LAST_ROWS.put(getRuntimeContext().getTaskInfo().getIndexOfThisSubtask(), last);
    }

    @Override
    public MemoryRow map(Request request) {
      Request.Write write = (Request.Write) request;
      SubjectKey key =
          keys.computeIfAbsent(
              write.ref(), ref -> new SubjectKey(new Owner(ref, 0), ref.a(), Secret.generate()));
      MemoryRow row =
          key.encrypt(
              key.digest(write.memoryId()),
              1,
              0,
              serial++,
              write.effectiveTimeMs(),
              write.plaintext());
      last.lazySet(row);
      SEEN.increment();
      return row;
    }
  }
}
