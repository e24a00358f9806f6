package dev.lethe.chaos.rig;

import dev.lethe.embedded.Loopback;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.flink.client.cli.CliFrontend;
import org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint;
import org.apache.flink.runtime.taskexecutor.TaskManagerRunner;

/** A session cluster of three JVMs, with only what Flink's distribution has on its class path. */
public final class FlinkCluster implements AutoCloseable {
  private static final Pattern DISTRIBUTION =
      Pattern.compile(
          "(flink-(?!connector-(kafka|jdbc)|metrics-prometheus|kubernetes)"
              + "|commons-(cli|codec|collections|compress|io|lang3|math3|text)"
              + "|kryo|minlog|objenesis|reflectasm|javassist|jsr305|snakeyaml-engine|snappy-java"
              + "|lz4-java|frocksdbjni|RoaringBitmap|async-profiler|slf4j).*\\.jar");

  /** Short heartbeats and restart delays: the defaults would add a minute to some faults. */
  private static final String SETTINGS =
      """
      jobmanager.rpc.address: 127.0.0.1
      jobmanager.bind-host: 127.0.0.1
      taskmanager.host: 127.0.0.1
      taskmanager.bind-host: 127.0.0.1
      rest.address: 127.0.0.1
      rest.bind-address: 127.0.0.1
      taskmanager.numberOfTaskSlots: 3
      taskmanager.load-balance.mode: SLOTS
      taskmanager.cpu.cores: 1
      taskmanager.memory.task.off-heap.size: 0m
      taskmanager.memory.framework.heap.size: 128m
      taskmanager.memory.framework.off-heap.size: 128m
      taskmanager.memory.jvm-metaspace.size: 256m
      taskmanager.memory.jvm-overhead.min: 192m
      taskmanager.memory.jvm-overhead.max: 192m
      taskmanager.memory.task.heap.size: 512m
      taskmanager.memory.managed.size: 192m
      taskmanager.memory.network.min: 32m
      taskmanager.memory.network.max: 32m
      heartbeat.interval: 500 ms
      cluster.registration.max-timeout: 500 ms
      cluster.registration.error-delay: 500 ms
      cluster.registration.refused-registration-delay: 500 ms
      restart-strategy.exponential-delay.initial-backoff: 200 ms
      restart-strategy.exponential-delay.max-backoff: 1 s
      execution.checkpointing.externalized-checkpoint-retention: RETAIN_ON_CANCELLATION
      metrics.fetcher.update-interval: 500 ms
      web.refresh-interval: 100 ms
      """;

  private final Path checkpoints;
  private final Path savepoints;
  private final FlinkRest rest;
  private final Child jobManager;
  private final Map<String, Child> taskManagers = new TreeMap<>();

  public FlinkCluster(
      Path dir,
      Path checkpoints,
      Path jobJar,
      Map<String, String> options,
      Map<String, String> environment)
      throws IOException {
    this.checkpoints = checkpoints;
    savepoints = dir.resolve("savepoints");
    Path scratch = Files.createDirectories(dir.resolveSibling("flink-scratch"));
    Files.copy(
        jobJar, Files.createDirectory(scratch.resolve("flink-web-upload")).resolve("job.jar"));
    rest = new FlinkRest(Loopback.freePort(0));

    Map<String, Object> all = new TreeMap<>(options);
    all.putIfAbsent("heartbeat.timeout", "4 s");
    all.put("rest.port", rest.port());
    all.put("jobmanager.rpc.port", Loopback.freePort(0));
    all.put("execution.checkpointing.dir", checkpoints.toUri());
    Stream.of("io.tmp.dirs", "web.tmpdir", "web.upload.dir").forEach(key -> all.put(key, scratch));
    StringBuilder yaml = new StringBuilder(SETTINGS);
    all.forEach((key, value) -> yaml.append("%s: '%s'\n".formatted(key, value)));
    Files.writeString(Files.createDirectories(dir).resolve("config.yaml"), yaml);

    jobManager =
        start(dir, "jobmanager", StandaloneSessionClusterEntrypoint.class, scratch, environment);
    for (String name : List.of("taskmanager-1", "taskmanager-2")) {
      taskManagers.put(name, start(dir, name, TaskManagerRunner.class, scratch, environment));
    }
  }

  public FlinkRest rest() {
    return rest;
  }

  /** Returns the command that {@code bin/flink} runs. It needs FLINK_CONF_DIR. */
  public List<String> client() {
    return Child.java(distribution(), CliFrontend.class.getName());
  }

  public Child jobManager() {
    return jobManager;
  }

  /** Returns the TaskManager that runs the first subtask of the vertex with this in its name. */
  public Child hostOf(String job, String vertex) throws IOException {
    return taskManagers.get(rest.hostOf(job, vertex));
  }

  /** Starts the processes that have ended, and waits until both TaskManagers have registered. */
  public void mend() throws Exception {
    Wait.until(
        "two TaskManagers",
        () -> {
          jobManager.revive();
          for (Child taskManager : taskManagers.values()) {
            taskManager.revive();
          }
          return rest.countTaskManagers() == taskManagers.size();
        });
  }

  public Path savepoints() {
    return savepoints;
  }

  /** Returns the newest checkpoint that a job which has ended left behind. */
  public Path lastCheckpoint(String job) throws IOException {
    try (Stream<Path> kept = Files.list(checkpoints.resolve(job))) {
      return kept.filter(path -> Files.exists(path.resolve("_metadata")))
          .max(Comparator.comparingLong(path -> path.resolve("_metadata").toFile().lastModified()))
          .orElseThrow(() -> new IOException("job " + job + " left no checkpoint"));
    }
  }

  @Override
  public void close() {
    taskManagers.values().forEach(Child::close);
    jobManager.close();
  }

  private static String distribution() {
    return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
        .filter(jar -> DISTRIBUTION.matcher(new File(jar).getName()).matches())
        .collect(Collectors.joining(File.pathSeparator));
  }

  private static Child start(
      Path dir, String name, Class<?> main, Path scratch, Map<String, String> environment)
      throws IOException {
    return new Child(
        dir.resolve(name + ".log"),
        Child.java(
            distribution(),
            "-Djava.io.tmpdir=" + scratch,
            "-Dorg.slf4j.simpleLogger.log.org.apache.flink.runtime.executiongraph=info",
            main.getName(),
            "--configDir",
            dir.toString(),
            "-D",
            "taskmanager.resource-id=" + name),
        environment);
  }
}
