package dev.lethe.cli.rig;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.lethe.jobs.LetheJob;
import dev.lethe.store.Backends;
import dev.lethe.store.Pause;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.api.common.JobID;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.runtime.jobgraph.JobGraph;
import org.apache.flink.runtime.jobgraph.SavepointRestoreSettings;
import org.apache.flink.runtime.jobmaster.JobResult;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.jspecify.annotations.Nullable;

/** One run of the job, under a new job id. */
public final class Job {
  private final JobID id;
  private final Path folder;
  private final CompletableFuture<JobResult> ended;

  Job(Backends backends, Configuration flink, Path folder, @Nullable String state) {
    StreamExecutionEnvironment env = new StreamExecutionEnvironment(flink);
    LetheJob.build(env, backends);
    JobGraph graph = env.getStreamGraph().getJobGraph();
    if (state != null) {
      graph.setSavepointRestoreSettings(SavepointRestoreSettings.forPath(state));
    }
    this.folder = folder;
    id = graph.getJobID();
    join(Servers.flink().submitJob(graph));
    ended = Servers.flink().requestJobResult(id);
  }

  /** Takes a checkpoint and returns its path, which lasts if the job is cancelled. */
  public String checkpoint() {
    return join(Servers.flink().triggerCheckpoint(id));
  }

  /** Takes a savepoint and returns its path. The job goes on. */
  public String savepoint() {
    String target = folder.resolve("savepoints").toUri().toString();
    return join(Servers.flink().triggerSavepoint(id, target, false, SavepointFormatType.CANONICAL));
  }

  /** Returns once the job has stopped. */
  public void cancel() {
    if (!ended.isDone()) {
      CompletableFuture<?> unused = Servers.flink().cancelJob(id);
      join(ended);
    }
  }

  public boolean hasEnded() {
    return ended.isDone();
  }

  /** Waits until the job fails for good, and returns why. */
  public Throwable awaitFailure() {
    return join(ended)
        .getSerializedThrowable()
        .orElseThrow(() -> new AssertionError("the job ended without a failure"))
        .deserializeError(getClass().getClassLoader());
  }

  private static <T> T join(CompletableFuture<T> future) {
    return Pause.join(
        future.copy().orTimeout(Rig.PATIENCE.toSeconds(), SECONDS), "hear from Flink");
  }
}
