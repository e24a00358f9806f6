package dev.lethe.cli.stack;

import dev.lethe.core.LetheException;
import dev.lethe.store.Pause;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.MemorySize;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.configuration.WebOptions;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.minicluster.MiniClusterConfiguration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.graph.StreamGraph;
import org.apache.flink.util.ExceptionUtils;
import org.apache.flink.util.FileUtils;
import org.jspecify.annotations.Nullable;

/** A Flink MiniCluster on loopback, with its web UI. */
public final class LocalFlink implements AutoCloseable {
  private static final String LOOPBACK = "127.0.0.1";
  private static final int MAX_DEFAULT_PARALLELISM = 4;

  private final Configuration configuration = new Configuration();
  private final MiniCluster cluster;
  private @Nullable JobID job;
  private @Nullable CompletableFuture<JobResult> ended;

  /**
   * Starts a cluster.
   *
   * @param dir emptied first: each start takes its state from the database
   * @param options Flink's own, over the defaults
   */
  public LocalFlink(Path dir, int port, Map<String, String> options) throws Exception {
    FileUtils.deleteDirectory(dir.toFile());
    Path scratch = Files.createDirectories(dir.resolve("tmp"));
    configuration.set(
        CoreOptions.DEFAULT_PARALLELISM,
        Math.min(MAX_DEFAULT_PARALLELISM, Runtime.getRuntime().availableProcessors()));
    configuration.set(TaskManagerOptions.MANAGED_MEMORY_SIZE, MemorySize.ofMebiBytes(512));
    configuration.set(
        CheckpointingOptions.CHECKPOINTS_DIRECTORY, "file://" + dir.resolve("checkpoints"));
    configuration.set(CoreOptions.TMP_DIRS, scratch.toString());
    configuration.set(WebOptions.TMP_DIR, scratch.toString());
    configuration.set(WebOptions.SUBMIT_ENABLE, false);
    configuration.set(RestOptions.BIND_PORT, Integer.toString(port));
    Stream.of(
            RestOptions.ADDRESS,
            RestOptions.BIND_ADDRESS,
            JobManagerOptions.ADDRESS,
            JobManagerOptions.BIND_HOST,
            TaskManagerOptions.HOST,
            TaskManagerOptions.BIND_HOST)
        .forEach(option -> configuration.set(option, LOOPBACK));
    // Lethe's own options stay out, so that the web UI has no secret to show.
    options.forEach(
        (key, value) -> {
          if (!key.startsWith("lethe.")) {
            configuration.setString(key, value);
          }
        });
    cluster =
        new MiniCluster(
            new MiniClusterConfiguration.Builder()
                .setConfiguration(configuration)
                .setCommonBindAddress(LOOPBACK)
                .setNumSlotsPerTaskManager(configuration.get(CoreOptions.DEFAULT_PARALLELISM))
                .build());
    cluster.start();
  }

  /** Submits the job that {@code topology} builds. */
  public JobID submit(String name, Consumer<StreamExecutionEnvironment> topology) {
    StreamExecutionEnvironment env = new StreamExecutionEnvironment(configuration);
    topology.accept(env);
    StreamGraph stream = env.getStreamGraph();
    stream.setJobName(name);
    JobGraph graph = stream.getJobGraph();
    Pause.join(cluster.submitJob(graph), "submit the job");
    job = graph.getJobID();
    ended = cluster.requestJobResult(job);
    return job;
  }

  /** Cancels the job, if it runs, and waits until it has stopped. */
  public void cancel() {
    if (job != null && ended != null && !ended.isDone()) {
      CompletableFuture<?> unused = cluster.cancelJob(job);
      Pause.join(ended, "stop the job");
    }
  }

  public URI webUi() {
    return Pause.join(cluster.getRestAddress(), "start the Flink UI");
  }

  /** Says whether a bounded job has done its work, and throws the reason if it has failed. */
  public boolean hasFinished() {
    if (ended == null || !ended.isDone()) {
      return false;
    }
    if (!Pause.join(ended, "run the job").isSuccess()) {
      checkJob();
    }
    return true;
  }

  /** Throws the reason if the job has ended. */
  public void checkJob() {
    if (ended != null && ended.isDone()) {
      Throwable cause =
          Pause.join(ended, "run the job")
              .getSerializedThrowable()
              .map(t -> t.deserializeError(getClass().getClassLoader()))
              .orElse(null);
      Throwable reason =
          ExceptionUtils.findThrowable(cause, LetheException.class)
              .map(Throwable.class::cast)
              .or(() -> ExceptionUtils.findThrowable(cause, SQLException.class))
              .orElse(cause);
      throw new LetheException(
          "the job has stopped: " + (reason == null ? "it was cancelled" : reason.getMessage()));
    }
  }

  @Override
  public void close() {
    cancel();
    Pause.join(cluster.closeAsync(), "stop Flink");
  }
}
