package dev.lethe.cli.api;

import static dev.lethe.cli.api.Caller.column;
import static dev.lethe.cli.api.Caller.write;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.console.access.TokenRole;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Who may call what in the HTTP API: roles, tenants and revoked tokens. */
@Timeout(120)
class AccessTest {
  /** Who may call what, written out apart from the server and from the spec. */
  private static final String ACCESS =
      """
      GET /v1/whoami write read erase audit export
      POST /v1/commands write erase
      GET /v1/ingest-key write erase
      POST /v1/search read
      POST /v1/memories/list read
      POST /v1/memories/get read
      POST /v1/memories/invert read
      POST /v1/subjects/status read erase audit
      POST /v1/subjects/footprint erase export
      POST /v1/subjects/certificate erase audit
      POST /v1/subjects/export export
      POST /v1/contained/seal write
      POST /v1/contained/open read
      POST /v1/guard/check write
      POST /v1/erasures/preview erase
      GET /v1/erasures erase audit
      GET /v1/erasures/{index} erase audit
      GET /v1/certificates/{index} erase audit
      GET /v1/events erase audit
      GET /v1/log erase audit
      GET /v1/log/entries erase audit
      GET /v1/log/inclusion erase audit
      GET /v1/log/consistency erase audit
      POST /mcp audit
      GET /log/checkpoint
      GET /log/tile/{tile}
      GET /healthz
      GET /openapi.json
      """;

  private static final List<String> SUBJECT_ROUTES =
      List.of(
          "search",
          "memories/list",
          "memories/get",
          "memories/invert",
          "subjects/status",
          "subjects/footprint",
          "subjects/certificate",
          "subjects/export",
          "contained/seal",
          "contained/open",
          "erasures/preview");

  private static final String SEAL = "{'subject':'roles','store':'files','data':'AA=='}";

  @AutoClose private static final Served served = Served.running(Map.of());
  private final Caller admin = served.admin;

  @Test
  void theRoutesTheSpecAndThisTest_agreeOnEveryOperationAndItsRoles() {
    List<String> specified = new ArrayList<>();
    Caller.SPEC
        .get("paths")
        .forEachEntry(
            (path, methods) ->
                methods.forEachEntry(
                    (method, operation) -> {
                      assertThat(operation.has("security")).isNotEqualTo(operation.has("x-roles"));
                      specified.add(
                          line(
                              method,
                              path,
                              operation.path("x-roles").valueStream().map(JsonNode::asText)));
                    }));
    Stream<String> routed =
        served.console.routes().stream()
            .map(
                r ->
                    line(
                        r.method().name(),
                        r.path().replace("<tile>", "{tile}"),
                        r.roles().stream().sorted()));

    assertThat(specified).containsExactlyInAnyOrderElementsOf(ACCESS.lines().toList());
    assertThat(routed).containsExactlyInAnyOrderElementsOf(specified);
    assertThat(admin.get("/openapi.json").ok()).isEqualTo(Caller.SPEC);
  }

  private static String line(String method, String path, Stream<?> roles) {
    return method.toUpperCase(Locale.ROOT)
        + " "
        + path
        + roles.map(r -> " " + r).collect(Collectors.joining());
  }

  @Test
  void eachRoleAgainstEachRoute_passesOnlyWhereItIsListed() {
    admin.commands(write("roles", "m", "'embedding':[1,0]"));
    long erasure = admin.erase("roles-erased");
    Map<String, Caller> callers = new HashMap<>();
    Stream.of(TokenRole.values())
        .forEach(role -> callers.put(role.toString(), served.caller("", role)));
    callers.put("none", new Caller(admin.server(), null));
    callers.put("unknown", new Caller(admin.server(), admin.token() + "0"));

    for (String line : ACCESS.lines().toList()) {
      List<String> words = List.of(line.split(" "));
      List<String> allowed = words.subList(2, words.size());
      callers.forEach(
          (role, caller) -> {
            int expected =
                allowed.isEmpty() || allowed.contains(role)
                    ? 200
                    : role.matches("none|unknown") ? 401 : 403;
            assertThat(call(caller, words.get(0), words.get(1), erasure))
                .as("%s as %s", line, role)
                .isEqualTo(expected);
          });
    }
  }

  private int call(Caller caller, String method, String path, long erasure) {
    if (path.equals("/v1/events")) {
      try (Caller.Events events = caller.events()) {
        return events.http.statusCode();
      }
    }
    if (method.equals("GET")) {
      return caller
          .get(
              path.replace("{index}", "" + erasure).replace("{tile}", "0/000.p/1")
                  + "?index=0&from=1")
          .status();
    }
    String body =
        switch (path) {
          case "/v1/commands" -> "[]";
          case "/v1/search" -> "{'subject':'roles','embedding':[1,0]}";
          case "/v1/memories/get" -> "{'subject':'roles','id':'m'}";
          case "/v1/subjects/certificate" -> "{'subject':'roles-erased'}";
          case "/v1/contained/seal" -> SEAL;
          case "/v1/contained/open" ->
              "{'subject':'roles','sealed':"
                  + admin.post("/v1/contained/seal", SEAL).ok().get("sealed")
                  + "}";
          case "/v1/guard/check" -> "{'session':'s','tool':'t','arguments':{},'readOnly':true}";
          case "/mcp" -> "{'jsonrpc':'2.0','id':1,'method':'tools/list'}";
          default -> "{'subject':'roles'}";
        };
    return caller.post(path, body).status();
  }

  @Test
  void aBatchWithOneCommandBeyondTheTokensRole_isNotSentAtAll() {
    String write = write("batch", "m", "'text':'x'");
    for (String type :
        "erase reopen hold release restrict unrestrict forget probe link unlink".split(" ", -1)) {
      String more = type.endsWith("link") ? ",'alias':'b'" : "";
      served
          .caller("", TokenRole.WRITE)
          .post(
              "/v1/commands",
              "[" + write + ",{'type':'" + type + "','subject':'batch','id':'i'" + more + "}]")
          .isProblem(403, "wrong-role");
    }
    served.caller("", TokenRole.ERASE).post("/v1/commands", write).isProblem(403, "wrong-role");

    String lineage = "{'type':'lineage','subject':'batch','store':'crm','records':['row 7']}";
    served.caller("", TokenRole.ERASE).post("/v1/commands", lineage).isProblem(403, "wrong-role");

    assertThat(column(served.caller("", TokenRole.WRITE).commands(lineage), "outcome"))
        .containsExactly("applied");
    served.caller("", TokenRole.WRITE).commands(write("batch", "later", "'text':'x'"));
    assertThat(
            column(
                admin.post("/v1/memories/list", "{'subject':'batch'}").ok().get("memories"), "id"))
        .containsExactly("later");
  }

  @Test
  void aTenantsToken_neitherActsOnNorLearnsOfAnothersSubjectsErasuresCertificatesOrEvents() {
    Caller acme = served.caller("acme", TokenRole.values());
    Caller globex = served.caller("globex", TokenRole.values());
    acme.commands(write("same", "of-acme", "'embedding':[1,0]"));
    globex.commands(write("same", "of-globex", "'embedding':[1,0],'tenant':'globex'"));
    assertThat(acme.hits("same", "")).containsExactly("of-acme");
    assertThat(admin.hits("same", ",'tenant':'globex'")).containsExactly("of-globex");
    assertThat(served.caller("", TokenRole.READ).hits("same", "")).isEmpty();
    for (String other : List.of("globex", "")) {
      String subject = "'subject':'same','tenant':'" + other + "'}";
      SUBJECT_ROUTES.forEach(
          route -> acme.post("/v1/" + route, "{" + subject).isProblem(403, "wrong-tenant"));
      acme.post("/v1/commands", "{'type':'erase'," + subject).isProblem(403, "wrong-tenant");
    }

    try (Caller.Events events = acme.events()) {
      long theirs = globex.erase("same");
      assertThat(acme.hits("same", "")).containsExactly("of-acme");
      assertThat(acme.get("/v1/erasures").ok().get("erasures")).isEmpty();
      assertThat(acme.post("/v1/subjects/status", "{'subject':'same'}").ok().has("erasure"))
          .isFalse();
      for (String path : List.of("/v1/erasures/", "/v1/certificates/")) {
        globex.get(path + theirs).ok();
        assertThat(
                acme.get(path + theirs)
                    .is(404)
                    .toString()
                    .replace("erasure " + theirs, "erasure 999999"))
            .isEqualTo(acme.get(path + 999999).is(404).toString());
      }
      long ours = acme.erase("same");

      assertThat(events.untilFinal(ours))
          .containsExactly(ours + " shredded", ours + " anchored", ours + " final");
      assertThat(column(acme.get("/v1/erasures?state=all").ok().get("erasures"), "erasure"))
          .containsExactly("" + ours);
      JsonNode newest = admin.get("/v1/erasures?state=all&limit=1").ok();
      assertThat(column(newest.get("erasures"), "erasure")).containsExactly("" + ours);
      assertThat(newest.get("next").asLong()).isEqualTo(theirs);
    }
  }

  @Test
  void aRevokedToken_isRefusedAndItsStreamEnds() throws IOException {
    Caller caller = served.caller("", TokenRole.AUDIT);
    try (Caller.Events events = caller.events()) {
      served.tokens.revoke(caller.get("/v1/whoami").ok().get("name").asText());

      caller.get("/v1/whoami").isProblem(401, "unauthorized");
      events.lines.forEachRemaining(line -> assertThat(line).doesNotContain("unauthorized"));
    }
  }
}
