package dev.lethe.jobs;

import dev.lethe.core.LetheException;
import dev.lethe.core.subject.Decision;
import dev.lethe.core.subject.Request;
import dev.lethe.operators.codec.DecisionCodec;
import dev.lethe.operators.codec.IncomingCodec;
import dev.lethe.operators.codec.LogUpdateCodec;
import dev.lethe.operators.codec.RefCodec;
import dev.lethe.operators.codec.RequestCodec;
import dev.lethe.operators.flink.CodecType;
import dev.lethe.operators.flink.WorkerOperator;
import dev.lethe.operators.input.DecodeOperator;
import dev.lethe.operators.input.InputSource;
import dev.lethe.operators.log.FinaliserOperator;
import dev.lethe.operators.log.MerkleAppendOperator;
import dev.lethe.operators.log.MonitorOperator;
import dev.lethe.operators.log.StoreEraserOperator;
import dev.lethe.operators.log.SweeperOperator;
import dev.lethe.operators.probe.Probes;
import dev.lethe.operators.subject.SubjectOperator;
import dev.lethe.sinks.ObjectLockSink;
import dev.lethe.sinks.ResultsSink;
import dev.lethe.sinks.TwoPhaseJdbcSink;
import dev.lethe.store.Backends;
import dev.lethe.store.log.LogUpdate;
import java.time.Duration;
import org.apache.flink.api.common.RuntimeExecutionMode;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.ExecutionOptions;
import org.apache.flink.configuration.PipelineOptions;
import org.apache.flink.configuration.RestartStrategyOptions;
import org.apache.flink.configuration.StateBackendOptions;
import org.apache.flink.core.execution.CheckpointingMode;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.datastream.SingleOutputStreamOperator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The Flink job. */
public final class LetheJob {
  public static final String NAME = "Lethe";

  /** Fixed, because a savepoint cannot be restored under another. */
  private static final int MAX_PARALLELISM = 360;

  private LetheJob() {}

  /** Runs the job with the {@code lethe.*} options in Flink's configuration. */
  public static void main(String[] args) throws Exception {
    if (args.length > 0) {
      throw new LetheException(
          "the job takes no arguments; put -Dlethe.OPTION=VALUE before the jar, or in config.yaml");
    }
    StreamExecutionEnvironment env = StreamExecutionEnvironment.getExecutionEnvironment();
    build(env, new ConfiguredBackends(env.getConfiguration().toMap()));
    env.execute(NAME);
  }

  /** The streams that probes hang on. */
  public record Taps(DataStream<Decision> decisions, DataStream<Long> committed) {}

  /** Adds the whole topology to an environment. */
  public static void build(StreamExecutionEnvironment env, Backends backends) {
    Taps taps = buildWithoutProbes(env, backends);
    Probes.attach(taps.decisions(), taps.committed(), backends);
  }

  /** Adds all that the promises rest on. The benchmark runs it alone, to see what probes cost. */
  public static Taps buildWithoutProbes(StreamExecutionEnvironment env, Backends backends) {
    configure(env);
    DataStream<Decision> decisions =
        env.fromSource(
                new InputSource(backends),
                WatermarkStrategy.noWatermarks(),
                "Kafka: writes and commands",
                new CodecType<>(new IncomingCodec()))
            .uid("lethe-input")
            .transform("Decode", new CodecType<>(new RequestCodec()), new DecodeOperator(backends))
            .uid("lethe-decode")
            .keyBy(Request::ref, new CodecType<>(new RefCodec()))
            .transform(
                "Subject lifecycle",
                new CodecType<>(new DecisionCodec()),
                new SubjectOperator(backends))
            .uid("lethe-subject");
    DataStream<Long> committed = TwoPhaseJdbcSink.attach(decisions, backends);
    DataStream<LogUpdate> tiles =
        single(
            committed,
            "Merkle append",
            "merkle",
            new CodecType<>(new LogUpdateCodec()),
            new MerkleAppendOperator(backends));
    DataStream<Long> anchored =
        single(tiles, "Object Lock sink", "anchor", Types.LONG, new ObjectLockSink(backends));
    single(anchored, "Results to Kafka", "results", Types.VOID, new ResultsSink(backends));
    single(anchored, "Finaliser", "finaliser", Types.VOID, new FinaliserOperator(backends));
    for (String name : backends.storeNames()) {
      single(
          anchored,
          "Erase in " + name,
          "store-" + name,
          Types.VOID,
          new StoreEraserOperator(backends, name));
    }
    single(committed, "Sweeper", "sweeper", Types.VOID, new SweeperOperator(backends));
    single(committed, "Monitor", "monitor", Types.VOID, new MonitorOperator(backends));
    return new Taps(decisions, committed);
  }

  /** Adds a stage that runs once, as a box of its own in the Flink UI. */
  private static <I, O> SingleOutputStreamOperator<O> single(
      DataStream<I> input,
      String name,
      String uid,
      TypeInformation<O> type,
      WorkerOperator<I, O> operator) {
    return input
        .transform(name, type, operator)
        .uid("lethe-" + uid)
        .forceNonParallel()
        .startNewChain()
        .setBufferTimeout(0);
  }

  private static void configure(StreamExecutionEnvironment env) {
    Configuration given = Configuration.fromMap(env.getConfiguration().toMap());
    if (given.get(ExecutionOptions.RUNTIME_MODE) == RuntimeExecutionMode.BATCH) {
      throw new IllegalArgumentException(
          "Lethe cannot run in batch mode, which writes clear records to disk; remove "
              + ExecutionOptions.RUNTIME_MODE.key());
    }
    Configuration settings = new Configuration();
    // The checkpoint interval is the commit interval, and so most of an erasure's latency.
    settings.set(CheckpointingOptions.CHECKPOINTING_INTERVAL, Duration.ofMillis(500));
    settings.set(StateBackendOptions.STATE_BACKEND, "rocksdb");
    settings.set(CheckpointingOptions.INCREMENTAL_CHECKPOINTS, true);
    settings.setString("state.backend.rocksdb.use-bloom-filter", "true");
    settings.set(RestartStrategyOptions.RESTART_STRATEGY, "exponential-delay");
    settings.set(
        RestartStrategyOptions.RESTART_STRATEGY_EXPONENTIAL_DELAY_MAX_BACKOFF,
        Duration.ofSeconds(10));
    settings.addAll(given);

    // The promises rest on these. An unaligned checkpoint would store records in clear.
    settings.set(CheckpointingOptions.ENABLE_UNALIGNED, false);
    settings.set(CheckpointingOptions.FORCE_UNALIGNED, false);
    settings.set(
        CheckpointingOptions.CHECKPOINTING_CONSISTENCY_MODE, CheckpointingMode.EXACTLY_ONCE);
    settings.set(ExecutionOptions.RUNTIME_MODE, RuntimeExecutionMode.STREAMING);
    settings.set(PipelineOptions.GENERIC_TYPES, false);
    settings.set(PipelineOptions.AUTO_GENERATE_UIDS, false);
    settings.set(PipelineOptions.MAX_PARALLELISM, MAX_PARALLELISM);
    env.configure(settings);
  }
}
