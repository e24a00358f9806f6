package dev.lethe.cli.api;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lethe.cli.rig.Job;
import dev.lethe.cli.rig.Rig;
import dev.lethe.console.access.TokenRole;
import dev.lethe.core.note.LocalSigner;
import dev.lethe.store.PrivateFiles;
import io.modelcontextprotocol.client.McpClient;
import io.modelcontextprotocol.client.McpSyncClient;
import io.modelcontextprotocol.client.transport.HttpClientStreamableHttpTransport;
import io.modelcontextprotocol.spec.McpSchema;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The official client, over streamable HTTP. Ada is erased for good, and Bob is not erased. */
@Timeout(120)
class McpTest {
  private static final String SECRET = "Allergic to peanuts";
  private static final Map<Path, byte[]> VAULT_BEFORE = new HashMap<>();

  private static Served served;
  private static McpSyncClient client;
  private static long ada;
  private static JsonNode beforeFinal;

  @BeforeAll
  static void start() throws IOException {
    served = new Served();
    client = connect(served.admin);
    Job job = served.rig.set("lethe.input.key-grace", "1 h").start(1);
    for (String subject : List.of("ada", "bob")) {
      served.admin.commands(
          "{'type':'write','subject':'%s','text':'%s'}".formatted(subject, SECRET));
    }
    ada = served.admin.erase("ada");
    beforeFinal = answer("confirm_key_destroyed", Map.of("erasure", ada));
    job.cancel();
    try (Stream<Path> files = Files.walk(served.rig.folder().vault())) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        VAULT_BEFORE.put(file, Files.readAllBytes(file));
      }
    }
    job = served.rig.set("lethe.input.key-grace", "100 ms").start(1);
    served.rig.awaitFinal(ada);
    served.rig.awaitFinal(served.admin.erase("cy"));
    job.cancel();
  }

  @AfterAll
  static void stop() {
    client.close();
    served.close();
  }

  private static McpSyncClient connect(Caller caller) {
    McpSyncClient connected =
        McpClient.sync(
                HttpClientStreamableHttpTransport.builder(caller.server().toString())
                    .httpRequestCustomizer(
                        (request, method, uri, body, context) ->
                            request.header("Authorization", "Bearer " + caller.token()))
                    .build())
            .initializationTimeout(Rig.PATIENCE)
            .requestTimeout(Rig.PATIENCE)
            .build();
    connected.initialize();
    return connected;
  }

  private static String call(
      McpSyncClient from, String tool, Map<String, Object> arguments, boolean fails) {
    McpSchema.CallToolResult result =
        from.callTool(McpSchema.CallToolRequest.builder(tool).arguments(arguments).build());
    String text = ((McpSchema.TextContent) result.content().get(0)).text();
    assertThat(result.isError()).as(text).isEqualTo(fails);
    assertThat(text).doesNotContain(SECRET);
    return text;
  }

  private static JsonNode answer(String tool, Map<String, Object> arguments) {
    return Caller.parse(call(client, tool, arguments, false));
  }

  private static JsonNode sql(String query) {
    return answer("run_sql", Map.of("sql", query));
  }

  @Test
  void theTools_areReadOnlyAndTheSkillFileNamesEach() {
    List<McpSchema.Tool> tools = client.listTools().tools();

    assertThat(tools)
        .hasSize(5)
        .allSatisfy(
            tool -> {
              assertThat(tool.annotations().readOnlyHint()).isTrue();
              assertThat(Path.of("../skills/verify-erasure/SKILL.md"))
                  .content()
                  .contains("`" + tool.name() + "`");
            });
  }

  @Test
  void verifyLog_passesUnderTheRightKeyAndFailsUnderAnotherOrOnAChangedEntry() throws IOException {
    JsonNode valid =
        answer("verify_log", Map.of("key", Files.readString(served.rig.folder().verifierKeys())));
    assertThat(valid.get("valid").asBoolean()).isTrue();
    assertThat(valid.get("entriesChecked")).isEqualTo(valid.get("size"));
    assertThat(valid.get("database").asText()).isEqualTo("agrees with the log");
    String other = LocalSigner.generate(valid.get("log").asText()).verifierKey().toString();
    assertThat(answer("verify_log", Map.of("key", other)).get("valid").asBoolean()).isFalse();

    Path bundle = served.rig.folder().anchor().resolve("tile/entries/000.p/" + valid.get("size"));
    byte[] bytes = Files.readAllBytes(bundle);
    byte[] changed = bytes.clone();
    changed[20] ^= 1;
    try {
      PrivateFiles.replace(bundle, changed);
      assertThat(answer("verify_log", Map.of()).get("valid").asBoolean()).isFalse();
    } finally {
      PrivateFiles.replace(bundle, bytes);
    }
  }

  @Test
  void checkCertificate_tiesItToItsSubjectAndChecksItsSignature() {
    JsonNode certificate = served.admin.get("/v1/certificates/" + ada).ok();
    String note = certificate.get("checkpoint").asText();
    int at = note.length() - 10;
    JsonNode forged =
        certificate
            .<ObjectNode>deepCopy()
            .put(
                "checkpoint",
                note.substring(0, at)
                    + (note.charAt(at) == 'A' ? 'B' : 'A')
                    + note.substring(at + 1));

    JsonNode valid =
        answer("check_certificate", Map.of("certificate", certificate, "subject", "ada"));

    assertThat(valid.get("stage").asText()).isEqualTo("final");
    assertThat(answer("check_certificate", Map.of("erasure", ada, "subject", "ada")))
        .isEqualTo(valid);
    assertThat(
            answer("check_certificate", Map.of("erasure", ada, "subject", "bob"))
                .get("reason")
                .asText())
        .contains("not for this subject");
    assertThat(
            answer("check_certificate", Map.of("certificate", forged.toString()))
                .get("reason")
                .asText())
        .contains("signature");
  }

  @Test
  void confirmKeyDestroyed_believesTheVaultAndNotTheLog() throws IOException {
    assertThat(beforeFinal.get("destroyed").asBoolean()).isFalse();
    assertThat(beforeFinal.at("/oldRoot/worked").asBoolean()).isTrue();
    JsonNode gone = answer("confirm_key_destroyed", Map.of("erasure", ada));
    assertThat(gone.get("destroyed").asBoolean()).isTrue();
    assertThat(gone.at("/oldRoot/name")).isEqualTo(beforeFinal.at("/oldRoot/name"));
    assertThat(gone.at("/presentRoot/worked").asBoolean()).isTrue();
    assertThat(gone.at("/presentRoot/tried").asText()).startsWith("opening");

    List<Path> revived = VAULT_BEFORE.keySet().stream().filter(Files::notExists).toList();
    try {
      for (Path file : revived) {
        PrivateFiles.replace(file, VAULT_BEFORE.get(file));
      }
      JsonNode back = answer("confirm_key_destroyed", Map.of("erasure", ada));
      assertThat(back.get("stage").asText()).isEqualTo("final");
      assertThat(back.get("destroyed").asBoolean()).isFalse();
    } finally {
      for (Path file : revived) {
        Files.delete(file);
      }
    }
  }

  @Test
  void aMalformedMessage_getsItsCauseAndNoStackTrace() {
    HttpRequest request =
        served.admin.request("/mcp").POST(HttpRequest.BodyPublishers.ofString("{")).build();

    assertThat(Caller.HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofString()).join().body())
        .contains("Invalid message")
        .doesNotContain("stackTrace");
  }

  @Test
  void subjectStatus_countsWhatIsHeld() {
    JsonNode bob = answer("subject_status", Map.of("subject", "bob"));
    JsonNode erased = answer("subject_status", Map.of("subject", "ada"));

    assertThat(bob.at("/footprint/rows").asInt()).isEqualTo(1);
    assertThat(bob.at("/footprint/ciphertextBytes").asInt()).isGreaterThan(SECRET.length());
    assertThat(erased.get("footprint"))
        .hasToString("{\"keys\":0,\"rows\":0,\"ciphertextBytes\":0}");
    assertThat(erased.get("erasure").asLong()).isEqualTo(ada);
    assertThat(call(client, "subject_status", Map.of("person", "ada"), true))
        .startsWith("unknown-field");
  }

  @Test
  void runSql_answersWithinItsLimitsOfRowsSizeAndTime() {
    assertThat(
            sql("SELECT min(entry) AS first FROM lethe.final_erasures;")
                .at("/rows/0/first")
                .asLong())
        .isEqualTo(ada);
    JsonNode many = sql("SELECT * FROM generate_series(1, 1000) -- comment");
    assertThat(many.get("rows")).hasSize(200);
    assertThat(many.get("more").asBoolean()).isTrue();
    assertThat(sql("SELECT repeat('x', 1000000)").at("/rows/0").asText())
        .hasSizeLessThan(2100)
        .endsWith("(cut short)");
    assertThat(call(client, "run_sql", Map.of("sql", "SELECT pg_sleep(60)"), true))
        .startsWith("sql-57014");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          SELECT ciphertext FROM lethe.memories                     | sql-42501
          SELECT wrapped FROM lethe.keyring                         | sql-42501
          SELECT set_config('role', 'lethe_reader', false)          | sql-42501
          DELETE FROM lethe.subjects                                | sql-
          SELECT lo_create(0)                                       | sql-25006
          SELECT 1; COMMIT                                          | invalid-field
          SELECT 1) AS q UNION ALL SELECT 'x' FROM (SELECT 1        | sql-42601
          """)
  void runSql_readsNoSecretAndChangesNothing(String query, String code) {
    assertThat(call(client, "run_sql", Map.of("sql", query), true)).startsWith(code);
  }

  @Test
  void runSql_isRefusedOnALoginWithMoreThanTheAuditorsRights() {
    Map<String, String> options = served.rig.options();
    URI server =
        served
            .serve(
                Map.of(
                    "lethe.api.auditor.user",
                    options.get("lethe.api.reader.user"),
                    "lethe.api.auditor.password",
                    options.get("lethe.api.reader.password")))
            .url();
    try (McpSyncClient other = connect(served.admin.at(server))) {
      assertThat(call(other, "run_sql", Map.of("sql", "SELECT 1"), true)).startsWith("no-auditor");
    }
  }

  @Test
  void aTenantsAuditor_learnsNothingOfAnothersSubjectsOrErasures() {
    try (McpSyncClient acme = connect(served.caller("acme", TokenRole.AUDIT))) {
      assertThat(call(acme, "subject_status", Map.of("subject", "bob"), false)).contains("unknown");
      assertThat(call(acme, "subject_status", Map.of("subject", "bob", "tenant", ""), true))
          .startsWith("wrong-tenant");
      assertThat(call(acme, "check_certificate", Map.of("erasure", ada), true))
          .startsWith("not-found");
      assertThat(call(acme, "confirm_key_destroyed", Map.of("erasure", ada), true))
          .startsWith("not-found");
      assertThat(call(acme, "run_sql", Map.of("sql", "SELECT 1"), true)).startsWith("wrong-tenant");
    }
  }
}
