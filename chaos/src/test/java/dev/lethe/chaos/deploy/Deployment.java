package dev.lethe.chaos.deploy;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lethe.chaos.rig.FlinkCluster;
import dev.lethe.embedded.Postgres;
import dev.lethe.store.objects.SeaweedFs;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.flink.util.IOUtils;

/** The servers of docs/deploy.md on loopback, set up by its steps with what is shipped. */
final class Deployment implements AutoCloseable {
  static final String DATABASE_PASSWORD = "database-canary";
  private static final String ORIGIN = "example.com/lethe";

  final Path dir;
  final Path passwordFile;
  final Path signingKey;
  final Path config;
  final SecuredKafka kafka;
  final Prometheus prometheus;
  FlinkCluster flink;
  Postgres postgres;

  private final Deque<AutoCloseable> started = new ConcurrentLinkedDeque<>();
  private Path lethe;
  private String s3Endpoint;

  Deployment(Path dir) throws Exception {
    this.dir = dir;
    Path secrets = Files.createDirectories(dir.resolve("secrets"));
    passwordFile = Files.writeString(secrets.resolve("database"), DATABASE_PASSWORD + "\n");
    signingKey = secrets.resolve("log.signing");
    config = dir.resolve("lethe.yaml");
    kafka = own(new SecuredKafka(dir.resolve("kafka")));
    prometheus = new Prometheus(dir.resolve("prometheus"));
  }

  void start() throws Exception {
    ExecutorService aside = Executors.newSingleThreadExecutor();
    Future<SeaweedFs> bucket = aside.submit(() -> own(SeaweedFs.start(dir.resolve("bucket"))));
    aside.shutdown();
    try {
      postgres = own(Postgres.start(dir.resolve("postgres"), 0));
      Map<String, String> options = options();
      startFlink(options);
      kafka.start();
      lethe = Shipped.install(dir.resolve("package"));
      lethe("keygen", "--name", ORIGIN, "--out", signingKey).succeeded();
      s3Endpoint = bucket.get().settings("").endpoint().toString();
      options.put("lethe.aws.s3-endpoint", s3Endpoint);
      new ObjectMapper().writeValue(config.toFile(), options);
    } finally {
      // Or it might start after everything else has been closed.
      boolean unused = aside.awaitTermination(3, TimeUnit.MINUTES);
    }
    prepareDatabase();
    flink.mend();
  }

  /** Runs the packaged command. */
  Call lethe(Object... arguments) throws Exception {
    return Call.run(
        dir,
        Map.of("LETHE_JAVA_OPTS", "-XX:TieredStopAtLevel=1"),
        Stream.concat(Stream.of(lethe), Stream.of(arguments)).toList());
  }

  /** Submits the jar with {@code flink run}, and returns the job's id. */
  String flinkRun(String... options) throws Exception {
    List<String> command = flink.client();
    Collections.addAll(command, "run", "--detached", "-Dlethe.aws.s3-endpoint=" + s3Endpoint);
    Collections.addAll(command, options);
    command.add(Shipped.jobJar().toString());
    Map<String, String> environment = Map.of("FLINK_CONF_DIR", dir.resolve("flink").toString());
    return Call.run(dir, environment, command)
        .succeeded()
        .replaceFirst("(?s).*JobID (\\w+).*", "$1");
  }

  Connection connectAsOwner() throws SQLException {
    return DriverManager.getConnection(postgres.jdbcUrl(), postgres.user(), postgres.password());
  }

  @Override
  public void close() {
    IOUtils.closeAllQuietly(started);
  }

  private void prepareDatabase() throws Exception {
    Path owner = Files.writeString(passwordFile.resolveSibling("owner"), postgres.password());
    lethe(
            "migrate",
            "--config",
            config,
            "--database-user",
            postgres.user(),
            "--database-password-file",
            owner)
        .succeeded();
    try (Connection connection = connectAsOwner();
        Statement sql = connection.createStatement()) {
      sql.execute("CREATE USER lethe_flink WITH PASSWORD '" + DATABASE_PASSWORD + "'");
      sql.execute("GRANT lethe_job TO lethe_flink");
    }
  }

  private void startFlink(Map<String, String> options) throws IOException {
    Map<String, String> all = new HashMap<>(options);
    all.putAll(prometheus.options());
    // Flink's default. With the fault suite's, a busy machine would restart the job.
    all.put("heartbeat.timeout", "50 s");
    Map<String, String> manifest = ManifestsTest.deploymentOptions();
    manifest.forEach(
        (key, value) -> {
          if (key.startsWith("security.ssl.") && !key.contains(".rest.")) {
            all.put(key, key.endsWith("password") ? SecuredKafka.STORE_PASSWORD : value);
          }
        });
    all.replaceAll((key, value) -> value.endsWith(".jks") ? kafka.keystore().toString() : value);
    Map<String, String> environment =
        Map.of(
            "FLINK_PLUGINS_DIR",
            prometheus.plugins().toString(),
            "JDK_JAVA_OPTIONS",
            "-Dorg.slf4j.simpleLogger.log.org.apache=info "
                + manifest.get("env.java.opts.taskmanager"));
    flink =
        own(
            new FlinkCluster(
                dir.resolve("flink"),
                dir.resolve("checkpoints"),
                Shipped.jobJar(),
                all,
                environment));
  }

  private Map<String, String> options() throws IOException {
    Path jaas = passwordFile.resolveSibling("kafka-jaas");
    Files.writeString(jaas, SecuredKafka.jaas("job", SecuredKafka.JOB_PASSWORD) + "\n");
    Map<String, String> options = new HashMap<>();
    kafka.connection().forEach((name, value) -> options.put("lethe.kafka." + name, value));
    options.put("lethe.kafka.sasl.jaas.config-file", jaas.toString());
    options.put("lethe.controller", "Example Ltd");
    options.put("lethe.input.partitions", "3");
    options.put("lethe.input.key-grace", "100 ms");
    options.put("lethe.database.url", postgres.jdbcUrl());
    options.put("lethe.database.user", "lethe_flink");
    options.put("lethe.database.password-file", passwordFile.toString());
    options.put("lethe.database.properties.ApplicationName", "passed-through");
    options.put("lethe.log.origin", ORIGIN);
    options.put("lethe.log.signing-keys", signingKey.toString());
    options.put("lethe.log.location", "s3://" + SeaweedFs.BUCKET + "/log");
    options.put("lethe.keyring.export-location", "s3://" + SeaweedFs.BUCKET + "/keyring");
    options.put("lethe.keyring.rotation-interval", "1 s");
    options.put("lethe.vault.type", "folder");
    options.put("lethe.vault.folder", passwordFile.resolveSibling("vault").toString());
    options.put("lethe.aws.lock-retention", "1 d");
    return options;
  }

  private <T extends AutoCloseable> T own(T part) {
    started.push(part);
    return part;
  }
}
