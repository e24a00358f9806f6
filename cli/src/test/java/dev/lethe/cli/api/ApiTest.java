package dev.lethe.cli.api;

import static dev.lethe.cli.api.Caller.column;
import static dev.lethe.cli.api.Caller.write;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.console.Console;
import dev.lethe.console.access.TokenRole;
import dev.lethe.core.certificate.Certificate;
import dev.lethe.core.certificate.Verdict;
import dev.lethe.core.certificate.Verifier;
import dev.lethe.core.merkle.LogAudit;
import dev.lethe.core.merkle.Merkle;
import dev.lethe.core.note.Checkpoint;
import dev.lethe.core.note.VerifierKey;
import dev.lethe.inference.Embedder;
import dev.lethe.inference.hub.Progress;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.time.Instant;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** The HTTP API on one running job. Each test has subjects of its own. */
@Timeout(120)
class ApiTest {
  @AutoClose private static final Served served = Served.running(Map.of());
  private final Caller admin = served.admin;

  private static List<byte[]> proof(JsonNode answer) {
    return answer
        .get("proof")
        .valueStream()
        .map(hash -> Base64.getDecoder().decode(hash.asText()))
        .toList();
  }

  private static List<VerifierKey> keys() {
    return served.rig.backends().verifierKeys();
  }

  private static Verdict verify(Caller caller, long erasure, String subject) {
    byte[] file = caller.get("/v1/certificates/" + erasure).http().body().getBytes(UTF_8);
    return Verifier.verify(Certificate.parse(file), keys(), subject);
  }

  @Test
  void commands_areAnsweredInOrderAndReachKafkaSealed() {
    JsonNode results =
        admin.commands(
            """
            [{'type':'write','id':'m-1','subject':'Zoë@Example.com','text':'Allergic to peanuts'},
             {'type':'write','id':'m-2','subject':'zoë@example.com','txet':'x'},
             7,
             {'type':'erase','id':'dsr-7','subject':'zoë@example.com','basis':'gdpr-17'},
             {'type':'write','subject':'zoë@example.com','text':'late'}]""");

    assertThat(column(results, "outcome"))
        .containsExactly("stored", "rejected", "rejected", "erased", "refused");
    assertThat(column(results, "id")).containsExactly("m-1", "m-2", "null", "dsr-7", "null");
    assertThat(results.get(1).get("code").asText()).isEqualTo("unknown-field");
    long erasure = results.get(3).get("certificate").asLong();
    assertThat(verify(admin, erasure, "zoë@example.com").memories()).isEqualTo(1);
    served.rig.awaitFinal(erasure);
    assertThat(verify(admin, erasure, "zoë@example.com").finality().input()).isEqualTo("destroyed");
    JsonNode status = admin.post("/v1/subjects/status", "{'subject':'ZOË@example.com'}").ok();
    assertThat(status.get("state").asText()).isEqualTo("erased");
    assertThat(status.get("erasure").asLong()).isEqualTo(erasure);
  }

  @Test
  void memories_areSearchedListedAndGotAsTheyAreNow() {
    admin.commands(
        String.join(
            "\n",
            write(
                "reads",
                "near",
                "'text':'a','embedding':[2,0.2],'metadata':{'n':1},'time':1700000000000"),
            write(
                "reads",
                "long",
                "'embedding':[9,9],'metadata':{'n':2},'purpose':'Support','time':1700000000000"),
            write("reads", "close", "'embedding':[0.9,0.5],'time':1700000000000"),
            write("reads", "words", "'text':'no vector','time':1700000000001")));

    assertThat(admin.hits("reads", "")).containsExactly("near", "close", "long");
    assertThat(admin.hits("reads", ",'metric':'inner-product','k':2"))
        .containsExactly("long", "near");
    assertThat(admin.hits("reads", ",'metric':'L2'")).containsExactly("close", "near", "long");
    assertThat(admin.hits("reads", ",'filter':{'n':{'$gt':1}}")).containsExactly("long");
    assertThat(admin.hits("reads", ",'purpose':'support'")).containsExactly("long");
    assertThat(admin.hits("reads", ",'purpose':'Support'")).containsExactly("long");
    assertThat(admin.search("reads", "").ok().get("skipped").asInt()).isEqualTo(1);
    assertThat(
            admin.post("/v1/erasures/preview", "{'subject':'reads'}").ok().get("memories").asInt())
        .isEqualTo(4);
    JsonNode first = admin.post("/v1/memories/list", "{'subject':'reads','limit':2}").ok();
    JsonNode second =
        admin
            .post("/v1/memories/list", "{'subject':'reads','cursor':" + first.get("next") + "}")
            .ok();
    assertThat(column(first.get("memories"), "id")).containsExactly("near", "long");
    assertThat(column(second.get("memories"), "id")).containsExactly("close", "words");
    assertThat(second.has("next") || first.at("/memories/0").has("embedding")).isFalse();

    admin.commands(write("reads", "near", "'embedding':[-1,0.1]"));

    assertThat(admin.hits("reads", "")).containsExactly("close", "long", "near");
    assertThat(
            admin.post("/v1/memories/get", "{'subject':'reads','id':'near'}").ok().get("embedding"))
        .hasToString("[-1.0,0.1]");
    admin.post("/v1/memories/get", "{'subject':'reads','id':'none'}").isProblem(404, "not-found");
  }

  @Test
  void aWarmCache_followsRestrictionsForgettingSharingAndExpiry() {
    admin.commands(
        write("cached", "kept", "'embedding':[1,0]")
            + write("cached", "forgotten", "'embedding':[1,1]")
            + "{'type':'write','subjects':['cached','flatmate'],'id':'both','embedding':[0,1]}");
    assertThat(admin.hits("cached", "")).containsExactly("kept", "forgotten", "both");

    admin.commands("{'type':'restrict','subject':'cached'}");
    admin.search("cached", "").isProblem(423, "restricted");
    admin.commands("{'type':'unrestrict','subject':'cached'}");
    assertThat(column(admin.search("cached", "").ok().get("hits"), "shared"))
        .containsExactly("", "", "true");
    admin.commands("{'type':'forget','subject':'cached','id':'forgotten'}");
    assertThat(admin.hits("cached", "")).containsExactly("kept", "both");
    admin.erase("flatmate");
    assertThat(admin.hits("cached", "")).containsExactly("kept");
    Instant expires = Instant.now().plusSeconds(2);
    admin.commands(write("cached", "brief", "'embedding':[1,1],'expires':'" + expires + "'"));
    List<String> before = admin.hits("cached", "");
    assertThat(before.contains("brief") || Instant.now().isAfter(expires)).isTrue();
    served.rig.await("the expiry", () -> Instant.now().isAfter(expires));
    assertThat(admin.hits("cached", "")).containsExactly("kept");
  }

  @Test
  void oneRequestsCommands_applyInOrderAcrossAliases() {
    JsonNode results =
        served
            .caller("held", TokenRole.ERASE)
            .commands(
                """
                {'type':'link','subject':'bob','alias':'slack:U1'}
                {'type':'hold','subject':'slack:U1','id':'case','basis':'litigation'}
                {'type':'erase','subject':'bob'}
                {'type':'release','subject':'slack:U1','id':'case'}
                {'type':'erase','subject':'slack:U1'}""");

    assertThat(column(results, "outcome"))
        .containsExactly("applied", "applied", "deferred", "applied", "already-erased");
  }

  @Test
  void text_isSearchedAndRecoveredWithTheServersModelUntilTheErasure() throws IOException {
    List<String> texts = List.of("ana likes cats", "bo owes money", "kim lives in oslo");
    try (Embedder model =
        Embedder.load(served.rig.options().get("lethe.api.model"), Progress.NONE)) {
      for (int i = 0; i < texts.size(); i++) {
        String vector = Arrays.toString(model.embed(texts).get(i));
        admin.commands(
            write(
                "words",
                "m" + i,
                "'embedding':%s,'model':'%s'".formatted(vector, i < 2 ? "TINY" : "other")));
      }
    }
    String query = "{'subject':'words','text':'bo owes money'}";

    JsonNode found = admin.post("/v1/search", query).ok().get("hits");
    JsonNode inverted = admin.post("/v1/memories/invert", "{'subject':'words','limit':1}").ok();

    assertThat(column(found, "id")).containsExactly("m1", "m0");
    assertThat(found.get(0).get("score").asDouble()).isGreaterThan(0.9999);
    assertThat(column(inverted.get("inversions"), "recovered")).containsExactly("bo owes money");
    admin.post("/v1/search", "{'subject':'words','text':'x','model':'other'}").is(400);
    Caller modelless = admin.at(served.serve(Map.of("lethe.api.model", "/no/such/folder")).url());
    modelless.post("/v1/search", query).isProblem(501, "no-model");
    admin.erase("words");
    modelless.post("/v1/search", query).isProblem(410, "erased");
    admin.post("/v1/memories/invert", "{'subject':'words'}").isProblem(410, "erased");
  }

  @Test
  void anErasureAnsweredByOneServer_endsReadsOnAnotherAndEmptiesAThirdsCacheUnasked() {
    Console other = served.serve(Map.of());
    Console idle = served.serve(Map.of());
    Caller reader = admin.at(other.url());
    admin.commands(write("warm", "m", "'embedding':[1,0]"));
    assertThat(admin.at(idle.url()).hits("warm", "")).containsExactly("m");
    assertThat(reader.hits("warm", "")).containsExactly("m");
    assertThat(idle.cachedBytes()).isPositive();
    AtomicBoolean answered = new AtomicBoolean();
    CompletableFuture<Integer> firstReadAfter =
        CompletableFuture.supplyAsync(
            () -> {
              while (!answered.get()) {
                assertThat(reader.search("warm", "").status()).isIn(200, 410);
              }
              return reader.search("warm", "").status();
            });

    admin.erase("warm");
    answered.set(true);

    assertThat(firstReadAfter.join()).isEqualTo(410);
    reader.post("/v1/memories/list", "{'subject':'warm'}").isProblem(410, "erased");
    reader.post("/v1/memories/get", "{'subject':'warm','id':'m'}").isProblem(410, "erased");
    served.rig.await("the idle server to drop the plaintext", () -> idle.cachedBytes() == 0);
    admin.commands(
        "[{'type':'reopen','subject':'warm'}," + write("warm", "anew", "'embedding':[1,0]") + "]");
    assertThat(reader.hits("warm", "")).containsExactly("anew");
  }

  @Test
  void aSmallServer_keepsItsCacheAndEachCallersRateWithinBounds() {
    Console small =
        served.serve(
            Map.of("lethe.api.cache-size", "50 kb", "lethe.api.requests-per-second", "10"));
    Caller reader = admin.at(small.url());
    admin.commands(
        IntStream.rangeClosed(1, 6)
            .mapToObj(
                i ->
                    write(
                        "size" + i, "m", "'embedding':[1,0],'text':'" + "x".repeat(5000 * i) + "'"))
            .collect(Collectors.joining()));

    for (int i = 1; i <= 6; i++) {
      assertThat(reader.hits("size" + i, "")).containsExactly("m");
      assertThat(small.cachedBytes()).isBetween(1L, 52_000L);
    }
    Caller.Reply refused =
        Stream.generate(() -> reader.get("/v1/whoami"))
            .filter(r -> r.status() != 200)
            .findFirst()
            .orElseThrow();
    refused.isProblem(429, "too-many-requests");
    assertThat(refused.http().headers().firstValue("Retry-After")).hasValue("1");
    served.caller("", TokenRole.READ).at(small.url()).get("/v1/whoami").ok();
  }

  @Test
  void theLog_verifiesOverHttpWithItsProofs() {
    Checkpoint old =
        Checkpoint.verify(admin.get("/v1/log").ok().get("checkpoint").asText(), keys());
    admin.commands(write("log", "m", "'text':'x'").repeat(300));
    long erasure = admin.erase("log");

    assertThat(LogAudit.verify(admin.server() + "/log/", keys(), (done, total) -> {}).size())
        .isGreaterThan(erasure);
    JsonNode included = admin.get("/v1/log/inclusion?index=" + erasure).ok();
    Checkpoint under = Checkpoint.verify(included.get("checkpoint").asText(), keys());
    byte[] leaf = Merkle.leafHash(Base64.getDecoder().decode(included.get("entry").asText()));
    Merkle.verifyInclusion(erasure, under.size(), leaf, proof(included), under.root());
    JsonNode consistent = admin.get("/v1/log/consistency?from=" + old.size()).ok();
    Checkpoint now = Checkpoint.verify(consistent.get("checkpoint").asText(), keys());
    Merkle.verifyConsistency(old.size(), old.root(), now.size(), now.root(), proof(consistent));
    JsonNode entry = admin.get("/v1/log/entries?limit=1&from=" + erasure).ok().at("/entries/0");
    assertThat(entry.get("entry")).isEqualTo(included.get("entry"));
    assertThat(entry.at("/decoded/type").asText()).isEqualTo("erase");
    Stream.of(
            "/log/tile/0/999",
            "/log/tile/7/000",
            "/log/tile/x",
            "/log/history/000",
            "/v1/log/inclusion?index=999999",
            "/v1/certificates/0")
        .forEach(path -> admin.get(path).isProblem(404, "not-found"));
  }

  @Test
  void badRequests_getProblemsThatNameTheCauseAndNoPerson() {
    Map<String, String> causes =
        Map.of(
            "{'subject':'eve@example.com' 'k':1}",
            "not valid JSON",
            "{'subject':'eve@example.com','embeding':[1]}",
            "'embeding' is unknown",
            "{'eve@example.com':1}",
            "a field is unknown",
            "{'subject':'eve@example.com'}",
            "either 'embedding' or 'text'",
            "{'embedding':[1]}",
            "'subject' is missing",
            "{'subject':' ','embedding':[1]}",
            "'subject' is empty",
            "{'subject':'eve@example.com','embedding':[NaN]}",
            "not finite",
            "{'subject':'eve@example.com','embedding':[1],'k':0}",
            "'k' must be a whole number from 1 to 1000",
            "{'subject':'eve@example.com','filter':" + "[".repeat(99),
            "nesting limit");
    causes.forEach(
        (body, cause) ->
            assertThat(admin.post("/v1/search", body).is(400).get("detail").asText())
                .contains(cause)
                .doesNotContain("eve@"));
    assertThat(admin.post("/v1/subjects/eve@example.com", "{}").is(404).toString())
        .doesNotContain("eve@");
    admin.get("/v1/certificates/abc").isProblem(400, "invalid-field");
    admin.post("/v1/commands", "[" + "{},".repeat(10_000) + "{}]").isProblem(413, "too-large");
    // Of unknown length, so that the limit has to be found by reading.
    Map.of("/v1/search", 1 << 20, "/v1/commands", 32 << 20)
        .forEach(
            (path, limit) ->
                admin
                    .send(
                        admin
                            .request(path)
                            .POST(
                                HttpRequest.BodyPublishers.ofInputStream(
                                    () -> new ByteArrayInputStream(new byte[limit + 1]))))
                    .isProblem(413, "too-large"));
    JsonNode oversized = admin.commands(write("big", "m", "'text':'" + "x".repeat(1 << 20) + "'"));
    assertThat(column(oversized, "code")).containsExactly("too-large");
  }

  @Test
  void pages_haveAStrictPolicyAndAnswersAreNotCached() {
    var page = new Caller(admin.server(), null).get("/policy/").http();

    assertThat(page.body()).contains("<title>");
    assertThat(page.headers().firstValue("Content-Security-Policy").orElseThrow())
        .contains(
            "default-src 'none'",
            "script-src 'self' 'sha256-a4ayc/80/OGda4BO/1o/V0etpOqiLx1JwB5S3beHW0s=';",
            "style-src 'self';")
        .doesNotContain("unsafe");
    assertThat(admin.search("nobody", "").http().headers().firstValue("Cache-Control"))
        .hasValue("no-store");
    admin.get("/missing.html").isProblem(404, "not-found");
  }
}
