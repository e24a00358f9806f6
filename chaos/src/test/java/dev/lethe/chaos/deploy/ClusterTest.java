package dev.lethe.chaos.deploy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lethe.chaos.rig.FlinkRest;
import dev.lethe.chaos.rig.Wait;
import dev.lethe.core.command.Outcome;
import dev.lethe.core.command.Result;
import dev.lethe.core.command.Stage;
import dev.lethe.operators.flink.Metrics;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.flink.util.IOUtils;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * One run of the job's jar on a cluster of separate processes: a wrong password, commands from a
 * plain producer, a stop with a savepoint, and a resumption at another parallelism.
 */
@Tag("outside")
class ClusterTest {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final String WRONG_PASSWORD = "mistyped-canary";
  private static final List<Result> results = new ArrayList<>();

  private static Deployment site;
  private static FlinkRest rest;
  private static KafkaProducer<String, String> producer;
  private static KafkaConsumer<byte[], byte[]> consumer;
  private static String first;
  private static String second;
  private static Path savepoint;

  @BeforeAll
  static void run(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path dir) throws Exception {
    site = new Deployment(dir);
    site.start();
    rest = site.flink.rest();

    Files.writeString(site.passwordFile, WRONG_PASSWORD);
    first = site.flinkRun("--parallelism", "1");
    Wait.until("the login to fail", () -> rest.lastFailure(first).contains("password"));
    Files.writeString(site.passwordFile, Deployment.DATABASE_PASSWORD);

    connect();
    for (int i = 0; i < 100; i++) {
      write("alice", i);
      write("bob", i);
      write("carol", i);
    }
    send("carol", "'type':'erase'");
    awaitResult(Stage.ANCHORED, 100);
    savepoint = rest.savepoint(first, site.flink.savepoints(), true);

    write("alice", 99);
    write("alice", 100);
    write("bob", 100);
    write("carol", 100);
    send("bob", "'type':'write','txet':'canary'");
    send("alice", "'type':'erase','basis':'gdpr-17'");
    second = site.flinkRun("--parallelism", "3", "--fromSavepoint", savepoint.toUri().toString());
    awaitResult(Stage.FINAL, 101);
  }

  @AfterAll
  static void stop() {
    IOUtils.closeAllQuietly(producer, consumer, site);
  }

  @Test
  void theSecondJob_resumesFromTheSavepointAtItsOwnParallelism() throws IOException {
    assertThat(rest.state(first)).isEqualTo("FINISHED");
    assertThat(
            rest.get("/jobs/" + second + "/checkpoints")
                .at("/latest/restored/external_path")
                .asText())
        .endsWith(savepoint.toString());
    assertThat(rest.get("/jobs/" + second).path("vertices").findValuesAsText("parallelism"))
        .contains("3");
    assertThat(rest.lastFailure(second)).isEmpty();
  }

  @Test
  void theCertificate_verifiesAsFinalAndCountsBothJobsWrites() throws Exception {
    long index = awaitResult(Stage.FINAL, 101).certificate();
    String saved = site.lethe("certificate", index, "--config", site.config).succeeded();
    String file = JSON.readTree(saved).path("certificate").asText();
    Path keys = site.dir.resolve("log.vkey");
    Files.writeString(keys, site.lethe("verifier-keys", "--config", site.config).succeeded());

    JsonNode verdict =
        JSON.readTree(
            site.lethe("verify", file, "--key", keys, "--subject", "alice@canary.example")
                .succeeded());

    assertThat(
            Stream.of("valid", "stage", "subject", "memories", "input")
                .map(f -> verdict.path(f).asText()))
        .containsExactly("true", "final", "matches", "101", "no longer served");
  }

  @Test
  void acrossTheStop_nothingIsLostAndTheErasedStayErased() throws Exception {
    String bob =
        site.lethe("recall", "--subject", "bob@canary.example", "--config", site.config)
            .succeeded();

    assertThat(bob.lines()).hasSize(101).doesNotHaveDuplicates();
    assertThat(results).extracting(Result::outcome).contains(Outcome.REFUSED, Outcome.REJECTED);
  }

  @Test
  void doctor_findsNoProblemWithTheDocumentedRights() throws Exception {
    assertThat(site.lethe("doctor", "--config", site.config).succeeded())
        .contains("\"topics\"", "\"rights\"");
  }

  @Test
  void jdbcSettings_reachTheServer() throws SQLException {
    try (Connection connection = site.connectAsOwner();
        Statement sql = connection.createStatement();
        ResultSet row =
            sql.executeQuery(
                "SELECT string_agg(DISTINCT application_name, ',') FROM pg_stat_activity WHERE usename = 'lethe_flink'")) {
      row.next();
      assertThat(row.getString(1)).isEqualTo("passed-through");
    }
  }

  @Test
  void mskLoginModule_getsAsFarAsTheBroker() {
    Map<String, Object> iam = site.kafka.asAdmin();
    iam.put("sasl.mechanism", "AWS_MSK_IAM");
    iam.put("sasl.jaas.config", "software.amazon.msk.auth.iam.IAMLoginModule required;");
    iam.put(
        "sasl.client.callback.handler.class",
        "software.amazon.msk.auth.iam.IAMClientCallbackHandler");

    try (Admin admin = Admin.create(iam)) {
      assertThatThrownBy(() -> admin.listTopics().names().get())
          .hasMessageContaining("'AWS_MSK_IAM' not enabled in the server");
    }
  }

  @Test
  void renewLocks_extendsThoseOfTheLogAndTheExports() throws Exception {
    List<String> lines =
        site.lethe("renew-locks", "--config", site.config).succeeded().lines().toList();

    assertThat(lines).hasSize(2);
    for (String line : lines) {
      assertThat(JSON.readTree(line).path("renewed").asLong()).isPositive();
    }
  }

  @Test
  void noSecretOrPerson_isInTheUiALogAMetricOrASavepoint() throws Exception {
    StringBuilder shown = new StringBuilder(String.join("\n", site.prometheus.scrape()));
    shown.append(rest.get("/jobmanager/config")).append(rest.get("/jobmanager/environment"));
    for (String job : List.of(first, second)) {
      for (String page :
          List.of("", "/config", "/exceptions", "/jobmanager/config", "/jobmanager/environment")) {
        shown.append(rest.get("/jobs/" + job + page));
      }
    }
    StringBuilder stored = new StringBuilder();
    try (Stream<Path> logsAndSavepoints = Files.walk(site.dir.resolve("flink"))) {
      for (Path file : logsAndSavepoints.filter(Files::isRegularFile).toList()) {
        stored.append(file.endsWith("config.yaml") ? "" : Files.readString(file, ISO_8859_1));
      }
    }
    String seed = Files.readString(site.signingKey).strip().split("\\+", 5)[4];

    // First, that these are the pages and logs where a secret would have been.
    assertThat(Stream.of("lethe.kafka.ssl.truststore.password", "password authentication failed"))
        .allMatch(shown.toString()::contains)
        .allMatch(stored.toString()::contains);
    assertThat(stored.indexOf("sasl.jaas.config = [hidden]")).isPositive();
    assertThat(
            (shown + "\n" + stored)
                .lines()
                .filter(line -> line.contains("canary") || line.contains(seed)))
        .isEmpty();
  }

  @Test
  void metrics_tellWhatHappened() throws Exception {
    Map<String, Double> least =
        Map.of(
            "outcome_code_results code=\"subject_erased\"", 1.0,
            "outcome_code_results code=\"unknown_field\"", 1.0,
            "outcome_code_results code=\"anchored\"", 1.0,
            "stage_latencyMillis stage=\"shredded\"", 1.0,
            "stage_latencyMillis stage=\"anchored\"", 1.0,
            "stage_latencyMillis stage=\"final\"", 1.0,
            "vaultCalls Finaliser", 1.0,
            "bucketCalls Object_Lock", 1.0,
            "cacheMisses Subject", 1.0,
            "lockSecondsLeft Monitor", 80_000.0);

    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () -> {
              List<String> samples = site.prometheus.scrape();
              least.forEach(
                  (series, bound) -> {
                    String[] metricAndLabel = series.split(" ", 2);
                    assertThat(Prometheus.values(samples, metricAndLabel[0], metricAndLabel[1]))
                        .as(series)
                        .anyMatch(value -> value >= bound);
                  });
              for (String idle :
                  List.of(
                      "openErasures",
                      "oldestRequestSeconds",
                      "lane_backlogRecords",
                      "lane_inputLagSeconds")) {
                assertThat(Prometheus.values(samples, idle)).as(idle).containsOnly(0.0);
              }
              assertThat(rest.gauge(second, Metrics.OLDEST_UNFINAL_SECONDS)).isZero();
            });
  }

  @ParameterizedTest
  @ValueSource(strings = {"alerts.yaml", "dashboard.json"})
  void everyMetricAndLabelInAQuery_isServed(String file) throws Exception {
    String text = Files.readString(Shipped.CHECKOUT.resolve("deploy/monitoring").resolve(file));
    // A metric, the labels that an aggregation before it groups by, and those that select from it.
    List<MatchResult> uses =
        Pattern.compile("(?:by \\(([^)]*)\\)[\\s(a-z]*?)?(flink_\\w+)(?:\\{([^}]*)})?")
            .matcher(text.replace("\\\"", "\""))
            .results()
            .toList();
    assertThat(uses).hasSizeGreaterThan(10);

    await()
        .atMost(Duration.ofMinutes(1))
        .untilAsserted(
            () -> {
              List<String> samples = site.prometheus.scrape();
              for (MatchResult use : uses) {
                List<String> labels =
                    Stream.of(use.group(1), use.group(3))
                        .filter(Objects::nonNull)
                        .flatMap(list -> Stream.of(list.split(", ", -1)))
                        .map(
                            label ->
                                label.replaceFirst("(!=|!~|=~).*", "")
                                    + (label.matches("\\w+=\".*") ? "" : "="))
                        .toList();
                assertThat(samples.stream().filter(line -> line.startsWith(use.group(2) + "{")))
                    .as(use.group())
                    .anyMatch(line -> labels.stream().allMatch(line::contains));
              }
            });
  }

  private static void connect() {
    Map<String, Object> settings = site.kafka.asAdmin();
    producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
    settings.put("auto.offset.reset", "earliest");
    consumer =
        new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
    consumer.assign(List.of(new TopicPartition("lethe.results", 0)));
  }

  private static void write(String person, int number) throws Exception {
    send(person, "'type':'write','id':'m-%d','text':'canary %<d'".formatted(number));
  }

  private static void send(String person, String fields) throws Exception {
    String json = "{%s,'subject':'%s@canary.example'}".formatted(fields, person).replace('\'', '"');
    producer.send(new ProducerRecord<>("lethe.commands", person.charAt(0) % 3, null, json)).get();
  }

  private static Result awaitResult(Stage stage, long memories) throws Exception {
    Predicate<Result> wanted = result -> result.stage() == stage && result.memories() == memories;
    Wait.until(
        "an erasure of %d memories to be %s".formatted(memories, stage.wire()),
        () -> {
          consumer.poll(Duration.ofMillis(100)).forEach(r -> results.add(Result.parse(r.value())));
          return results.stream().anyMatch(wanted);
        });
    return results.stream().filter(wanted).findFirst().orElseThrow();
  }
}
