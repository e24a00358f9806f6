package dev.lethe.cli.stack;

import static java.util.Objects.requireNonNull;

import dev.lethe.console.Console;
import dev.lethe.embedded.KafkaBroker;
import dev.lethe.embedded.Postgres;
import dev.lethe.jobs.ConfiguredBackends;
import dev.lethe.jobs.LetheJob;
import dev.lethe.jobs.LetheOptions;
import dev.lethe.store.Backends;
import dev.lethe.store.Installation;
import dev.lethe.store.Store;
import dev.lethe.store.log.Anchorer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** PostgreSQL, Kafka and the Flink job, on loopback and under one folder. */
public final class EmbeddedStack implements AutoCloseable {

  /**
   * How to run a stack.
   *
   * @param kafkaPort 0 for any free port, as for {@code flinkPort}
   * @param lasting whether it outlives one call, so that other producers may be using it. Such a
   *     stack serves the HTTP API
   * @param options over the defaults and the folder's {@code lethe.yaml}
   */
  public record Settings(
      int kafkaPort, int flinkPort, boolean lasting, Map<String, String> options) {
    public static final Settings FOR_A_CALL = new Settings(0, 0, false, Map.of());
  }

  private final Deque<AutoCloseable> running = new ConcurrentLinkedDeque<>();
  private final Map<String, String> options = new HashMap<>();
  private final Map<String, String> endpoints = new LinkedHashMap<>();
  private @Nullable Postgres postgres;
  private @Nullable LocalFlink flink;

  private EmbeddedStack() {}

  public static EmbeddedStack start(DataFolder folder, Level level, Settings settings) {
    EmbeddedStack stack = new EmbeddedStack();
    try {
      folder.prepare();
      stack.options.putAll(defaults(settings.lasting()));
      stack.options.putAll(folder.options());
      stack.options.putAll(folder.ownOptions());
      stack.options.putAll(settings.options());
      stack.startServers(folder.root(), level, settings);
      if (settings.lasting() && level.includes(Level.JOB)) {
        stack.startConsole(folder);
      }
      return stack;
    } catch (IOException | RuntimeException e) {
      stack.close();
      throw new CompletionException(e);
    }
  }

  /** Returns the options of an embedded stack that differ from a cluster's. */
  public static Map<String, String> defaults(boolean lasting) {
    return Map.of(
        LetheOptions.CONTROLLER.key(), "the operator of this embedded stack",
        LetheOptions.PARTITIONS.key(), "4",
        LetheOptions.OWN_TOPICS.key(), "true",
        LetheOptions.ANCHOR_INTERVAL.key(), "0 s",
        LetheOptions.ROTATION_INTERVAL.key(), "5 s",
        LetheOptions.INGEST_GRACE.key(), lasting ? "1 s" : "100 ms");
  }

  /** Returns all options, the database's password among them. */
  public Map<String, String> options() {
    return options;
  }

  public Map<String, String> endpoints() {
    return endpoints;
  }

  public Postgres postgres() {
    return requireNonNull(postgres);
  }

  public void checkJob() {
    if (flink != null) {
      flink.checkJob();
    }
  }

  @Override
  public void close() {
    Shutdown.closeAll(running);
  }

  private void startServers(Path root, Level level, Settings settings) {
    // Side by side, since each spends much of its start waiting.
    CompletableFuture<@Nullable KafkaBroker> kafka =
        launch(
            level.includes(Level.SERVERS),
            () -> KafkaBroker.start(root.resolve("kafka"), settings.kafkaPort()));
    Map<String, String> flinkOptions = Map.copyOf(options);
    CompletableFuture<@Nullable LocalFlink> cluster =
        launch(
            level.includes(Level.JOB),
            () -> new LocalFlink(root.resolve("flink"), settings.flinkPort(), flinkOptions));
    try {
      postgres = Postgres.start(root.resolve("postgres"), 0);
      running.push(postgres);
      options.put(LetheOptions.DATABASE_URL.key(), postgres.jdbcUrl());
      options.put(LetheOptions.DATABASE_USER.key(), postgres.user());
      options.put(LetheOptions.DATABASE_PASSWORD.key(), postgres.password());
    } finally {
      // Whatever did start must be stopped again, and Flink before what it uses.
      Stream.of(kafka, cluster)
          .map(part -> part.exceptionally(failure -> null).join())
          .filter(Objects::nonNull)
          .forEach(running::push);
    }
    KafkaBroker broker = kafka.join();
    options.put(
        LetheOptions.KAFKA_PREFIX + "bootstrap.servers",
        broker == null ? "" : broker.bootstrapServers());
    flink = cluster.join();
    if (broker != null && flink != null) {
      startJob(flink);
      endpoints.put("kafka", broker.bootstrapServers());
      endpoints.put("flinkUi", flink.webUi().toString());
    }
  }

  private void startJob(LocalFlink cluster) {
    Backends backends = new ConfiguredBackends(options);
    // The job would do this too. Doing it here reports a database that needs a restore directly.
    try (Store store = new Store(backends)) {
      Installation.prepare(store);
      options.putAll(Consoles.addUsers(store.db()));
      // So that a new log has a checkpoint by the time the stack says that it is ready.
      Anchorer.catchUp(store);
    }
    running.pop();
    // Once the job has stopped, sign what it committed within the last anchor interval.
    running.push(
        () -> {
          try (Store store = new Store(backends)) {
            Anchorer.catchUp(store);
          }
        });
    running.push(cluster);
    cluster.submit(LetheJob.NAME, env -> LetheJob.build(env, backends));
  }

  private void startConsole(DataFolder folder) throws IOException {
    Consoles.ensureAdmin(folder, options);
    Console console = Consoles.start(options);
    running.push(console);
    endpoints.put("api", console.url().toString());
  }

  private static <T> CompletableFuture<@Nullable T> launch(boolean wanted, Callable<T> start) {
    CompletableFuture<@Nullable T> started = new CompletableFuture<>();
    new Thread(
            () -> {
              try {
                started.complete(wanted ? start.call() : null);
              } catch (Throwable e) {
                started.completeExceptionally(e);
              }
            },
            "lethe start")
        .start();
    return started;
  }
}
