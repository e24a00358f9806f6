package dev.lethe.cli;

import static dev.lethe.cli.Call.lethe;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.cli.stack.DataFolder;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** One {@code lethe up} with its guests. The last test kills it, and starts and stops another. */
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class UpTest {
  @TempDir static Path scratch;

  private static Path data;
  private static Child up;
  private static JsonNode endpoints;

  @BeforeAll
  static void start() throws IOException {
    data = scratch.resolve("data");
    up = Child.start(scratch, "up", "--data", data, "--free-ports");
    Awaitility.await()
        .atMost(Duration.ofMinutes(2))
        .until(() -> !up.process().isAlive() || Files.readString(up.err()).contains("is up"));
    assertThat(up.err()).content().contains("is up");
    endpoints = Call.json(Files.readString(data.resolve("endpoints.json")));
  }

  @AfterAll
  static void stop() {
    up.close();
  }

  private static Call remember(String subject) {
    String write = "{\"type\":\"write\",\"subject\":\"%s\",\"text\":\"x\"}\n".formatted(subject);
    return Call.withInput(write, "run", "-", "--data", data);
  }

  private static String flink(String path) throws Exception {
    URI uri = URI.create(endpoints.path("flinkUi").asText()).resolve(path);
    HttpResponse<String> response =
        HttpClient.newHttpClient()
            .send(HttpRequest.newBuilder(uri).build(), HttpResponse.BodyHandlers.ofString());
    assertThat(response.statusCode()).as(path).isEqualTo(200);
    return response.body();
  }

  /** Returns a line of PostgreSQL's pid file. The first is its process, the fourth its port. */
  private static long postmaster(int line) throws IOException {
    return Long.parseLong(
        Files.readAllLines(data.resolve("postgres/data/postmaster.pid")).get(line));
  }

  @Test
  void guests_rememberPreviewEraseAndFollowAnErasureToFinal() {
    assertThat(remember("@ada").exits(0).field("outcome")).isEqualTo("stored");
    Call preview = lethe("erase", "--subject", "@ada", "--dry-run", "--data", data).exits(0);
    assertThat(preview.field("memories")).isEqualTo("1");
    assertThat(lethe("status", "--subject", "@ada", "--data", data).field("state"))
        .isEqualTo("active");
    assertThat(
            lethe("erase", "--subject", "@ada", "--basis", "whim", "--data", data)
                .exits(1)
                .field("code"))
        .isEqualTo("unknown-basis");

    Call erased = lethe("erase", "--subject", "@ada", "--data", data).exits(0);

    assertThat(erased.field("memories")).isEqualTo("1");
    lethe("recall", "--subject", "@ada", "--data", data).exits(1);
    Awaitility.await()
        .atMost(Duration.ofMinutes(1))
        .pollInterval(Duration.ofMillis(500))
        .until(
            () ->
                lethe("status", "--subject", "@ada", "--data", data)
                    .field("stage")
                    .equals("final"));
    assertThat(lethe("status", "--data", data).exits(0).out()).isEmpty();
    assertThat(
            lethe("verify", erased.field("certificate"), "--key", data.resolve("log.vkey"))
                .field("stage"))
        .isEqualTo("final");
  }

  @Test
  void anUnknownSubjectOrErasure_isSaidPlainly() {
    assertThat(lethe("status", "--subject", "nobody", "--data", data).field("state"))
        .isEqualTo("unknown");
    assertThat(lethe("recall", "--subject", "nobody", "--data", data).exits(0).err())
        .contains("No memories");
    for (String index : List.of("0", "-1", "999999")) {
      assertThat(lethe("certificate", "--data", data, "--", index).exits(2).err())
          .contains("entry " + index)
          .doesNotContain("\tat ");
    }
  }

  @Test
  void callsThatNeedTheFolderAlone_areRefused() {
    assertThat(
            List.of(lethe("up", "--data", data, "--free-ports"), lethe("keygen", "--data", data)))
        .allSatisfy(
            call -> assertThat(call.exits(2).err()).contains("process " + up.process().pid()));
  }

  @Test
  void theFlinkUi_namesTheOperatorsAndShowsNoSecret() throws Exception {
    String job = "/jobs/" + Call.json(flink("/jobs")).at("/jobs/0/id").asText();
    String password =
        Call.json(Files.readString(data.resolve("run/stack.json")))
            .at("/options/lethe.database.password")
            .asText();

    assertThat(flink("/")).contains("Flink");
    assertThat(flink(job))
        .contains(
            "Decode", "Subject lifecycle", "Phase 2: commit", "Merkle append", "Object Lock sink");
    assertThat(password).hasSizeGreaterThan(15);
    for (String path :
        List.of(job, job + "/config", job + "/jobmanager/config", "/jobmanager/config")) {
      assertThat(flink(path)).doesNotContain(password);
    }
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void everyListeningSocket_isOnLoopback() throws IOException {
    Set<String> own = new HashSet<>();
    try (Stream<Path> descriptors = Files.list(Path.of("/proc/" + up.process().pid() + "/fd"))) {
      for (Path descriptor : descriptors.toList()) {
        try {
          own.add(Files.readSymbolicLink(descriptor).toString());
        } catch (NoSuchFileException closedMeanwhile) {
          // Then it was not a server's.
        }
      }
    }
    String postgres = ":%04X".formatted(postmaster(3));
    List<String> addresses = new ArrayList<>();
    for (Path table : List.of(Path.of("/proc/net/tcp"), Path.of("/proc/net/tcp6"))) {
      for (String line : Files.exists(table) ? Files.readAllLines(table) : List.<String>of()) {
        String[] socket = line.strip().split(" +", -1);
        if (socket[3].equals("0A")
            && (own.contains("socket:[" + socket[9] + "]") || socket[1].endsWith(postgres))) {
          addresses.add(socket[1]);
        }
      }
    }

    // 127.0.0.1 as the kernel prints it, alone or mapped into IPv6.
    assertThat(addresses)
        .hasSizeGreaterThanOrEqualTo(3)
        .allMatch(address -> address.matches("(0{16}FFFF0000)?0100007F:.*"));
  }

  @Test
  void secrets_areReadableByTheOwnerAlone() throws IOException {
    Path signingKey = new DataFolder(data).signingKeys().get(0);
    for (Path secret :
        List.of(data, data.resolve("vault"), signingKey, data.resolve("run/stack.json"))) {
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(secret)))
          .as("%s", secret)
          .endsWith("------");
    }
  }

  @Test
  @Order(Integer.MAX_VALUE)
  void afterAKillThatLeavesPostgresBehind_itStartsAgainAndThenStopsQuietly() throws Exception {
    remember("ben").exits(0);
    ProcessHandle leftBehind = ProcessHandle.of(postmaster(0)).orElseThrow();
    try {
      up.process().destroyForcibly().waitFor();
      assertThat(leftBehind.isAlive()).isTrue();
      start();
    } finally {
      leftBehind.destroy();
    }
    remember("ben").exits(0);
    assertThat(lethe("erase", "--subject", "ben", "--data", data).field("memories")).isEqualTo("2");

    up.process().destroy();

    Call ended = up.awaitExit().exits(128 + 15);
    assertThat(ended.lines()).containsExactly(endpoints);
    assertThat(ended.err().lines()).containsExactly("Lethe is up. Stop it with Ctrl-C.");
    assertThat(data.resolve("endpoints.json")).doesNotExist();
    assertThat(data.resolve("postgres/data/postmaster.pid")).doesNotExist();
  }
}
