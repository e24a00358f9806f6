package dev.lethe.cli;

import static dev.lethe.cli.Call.lethe;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lethe.cli.stack.DataFolder;
import io.modelcontextprotocol.client.McpClient;
import io.modelcontextprotocol.client.McpSyncClient;
import io.modelcontextprotocol.client.transport.ServerParameters;
import io.modelcontextprotocol.client.transport.StdioClientTransport;
import io.modelcontextprotocol.json.jackson2.JacksonMcpJsonMapper;
import io.modelcontextprotocol.spec.McpSchema;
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
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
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
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  @TempDir static Path scratch;

  private static Path data;
  private static Child up;
  private static JsonNode endpoints;

  @BeforeAll
  static void start() throws IOException {
    data = scratch.resolve("data");
    up = Child.start(scratch, "up", "--data", data, "--free-ports");
    Awaitility.await()
        .atMost(PATIENCE)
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

  private static HttpResponse<String> whoAmI(String server, String token) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(server + "/v1/whoami"))
            .header("Authorization", "Bearer " + token)
            .build();
    return HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
  }

  @Test
  void tokens_openTheStacksServerAndASecondOneUntilTheyAreRevoked() throws Exception {
    String api = endpoints.path("api").asText();
    assertThat(whoAmI(api, Files.readString(data.resolve("tokens/admin"))).body())
        .contains("\"allTenants\":true");
    String token =
        lethe(
                "token",
                "create",
                "agent",
                "--role",
                "read,write",
                "--tenant",
                "acme",
                "--data",
                data)
            .exits(0)
            .field("token");
    assertThat(lethe("token", "list", "--data", data).column("name"))
        .containsExactly("admin", "agent");
    lethe(
            "log",
            "watch",
            api + "/log",
            "--once",
            "--key",
            data.resolve("log.vkey"),
            "--state",
            scratch.resolve("seen"))
        .exits(0);

    try (Child serve = Child.start(scratch, "serve", "--data", data, "--port", 0)) {
      Awaitility.await().atMost(PATIENCE).until(() -> Files.readString(serve.out()).endsWith("\n"));
      String second = Call.json(Files.readString(serve.out())).get("api").asText();
      assertThat(whoAmI(second, token).body()).contains("[\"write\",\"read\"]", "acme");

      lethe("token", "revoke", "agent", "--data", data).exits(0);

      assertThat(whoAmI(api, token).statusCode()).isEqualTo(401);
      assertThat(whoAmI(second, token).statusCode()).isEqualTo(401);
    }
  }

  @Test
  void theOfficialMcpClient_callsEveryToolOverStdioAndEachCallIsLoggedWithoutItsArguments()
      throws Exception {
    long erasure =
        Long.parseLong(
            lethe("erase", "--subject", "@mcp", "--data", data).exits(0).field("erasure"));
    Map<String, Map<String, Object>> calls =
        Map.of(
            "verify_log", Map.of(),
            "check_certificate", Map.of("erasure", erasure, "subject", "@mcp"),
            "confirm_key_destroyed", Map.of("erasure", erasure),
            "subject_status", Map.of("subject", "@mcp"),
            "run_sql", Map.of("sql", "SELECT count(*) FROM lethe.subjects"));
    List<String> command = Child.command("error", scratch, "mcp", "--data", data);
    StdioClientTransport stdio =
        new StdioClientTransport(
            ServerParameters.builder(command.get(0))
                .args(command.subList(1, command.size()))
                .build(),
            new JacksonMcpJsonMapper(new ObjectMapper()));
    List<String> logged = new CopyOnWriteArrayList<>();
    stdio.setStdErrorHandler(logged::add);

    try (McpSyncClient client =
        McpClient.sync(stdio).initializationTimeout(PATIENCE).requestTimeout(PATIENCE).build()) {
      client.initialize();
      assertThat(client.listTools().tools())
          .extracting(McpSchema.Tool::name)
          .hasSameElementsAs(calls.keySet());
      calls.forEach(
          (tool, arguments) -> {
            McpSchema.CallToolResult result =
                client.callTool(
                    McpSchema.CallToolRequest.builder(tool).arguments(arguments).build());
            assertThat(result.isError()).as("%s", result).isFalse();
            Awaitility.await()
                .atMost(PATIENCE)
                .until(
                    () ->
                        logged
                            .toString()
                            .contains("tool=" + tool + " token=stdio outcome=answered"));
          });
    }
    assertThat(logged.toString()).doesNotContain("@mcp");
    lethe("mcp", "--data", data).exits(0);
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
        .atMost(PATIENCE)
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
    Path key = data.resolve("log.vkey");
    Call both = lethe("verify", key, erased.field("certificate"), "--key", key).exits(1);
    assertThat(both.column("valid")).containsExactly("false", "true");
    assertThat(both.column("file")).containsExactly(key.toString(), erased.field("certificate"));
  }

  @Test
  void aFileInAnotherEncodingOrLayout_storesNothingAndIsToldTheFix() throws IOException {
    String write = "{\"type\":\"write\",\"subject\":\"saved\",\"text\":\"Zoë\"}";
    Path windows =
        Files.writeString(scratch.resolve("windows"), "\uFEFF" + write + "\r\n", UTF_16LE);
    Path array = Files.writeString(scratch.resolve("array"), "[" + write + "]");

    assertThat(lethe("run", windows, "--data", data).exits(1).err()).contains("UTF-16");
    assertThat(lethe("run", array, "--data", data).exits(1).err()).contains("jq -c '.[]'");
    assertThat(lethe("recall", "--subject", "saved", "--data", data).out()).isEmpty();
  }

  @Test
  void theVerifiersAddress_worksWithoutItsLastSlash() throws Exception {
    URI typed = URI.create(endpoints.path("api").asText() + "/verify");
    HttpClient browser =
        HttpClient.newBuilder().followRedirects(HttpClient.Redirect.NORMAL).build();

    assertThat(
            browser
                .send(HttpRequest.newBuilder(typed).build(), HttpResponse.BodyHandlers.ofString())
                .body())
        .contains("Pin this key");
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

    // A job that is still being set up has no vertices.
    Awaitility.await()
        .atMost(PATIENCE)
        .until(() -> Call.json(flink(job)).path("state").asText().equals("RUNNING"));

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
    assertThat(ended.err().lines())
        .containsExactly(
            "Lethe is up. Open %s, and sign in with the token in %s. Stop it with Ctrl-C."
                .formatted(endpoints.path("api").asText(), data.resolve("tokens/admin")));
    assertThat(data.resolve("endpoints.json")).doesNotExist();
    assertThat(data.resolve("postgres/data/postmaster.pid")).doesNotExist();
  }
}
