package dev.lethe.cli.api;

import static dev.lethe.cli.api.Caller.column;
import static dev.lethe.cli.api.Caller.isRefused;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.client.ContainedCopies;
import dev.lethe.client.LetheApi;
import dev.lethe.console.access.TokenRole;
import dev.lethe.core.certificate.Certificate;
import dev.lethe.core.certificate.Verdict;
import dev.lethe.core.certificate.Verifier;
import dev.lethe.core.command.Subject;
import dev.lethe.core.entry.Entry;
import dev.lethe.store.drill.InMemory;
import dev.lethe.store.finality.Erasures;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Holds, aliases, lineage, contained copies and exports, as the HTTP API shows them. */
@Timeout(120)
class RightsTest {
  private static final InMemory.Table VECTORS = new InMemory.Table();
  private static final InMemory.Table GRAPH = new InMemory.Table();
  @AutoClose private static Served served;
  private static Caller admin;

  @BeforeAll
  static void start() {
    Map<String, String> stores = new HashMap<>(VECTORS.options("vectors"));
    stores.putAll(GRAPH.options("graph"));
    served = Served.running(stores);
    admin = served.admin;
  }

  /** Sends commands one after the other, since those of different subjects have no order. */
  private static void send(String... batches) {
    for (String batch : batches) {
      assertThat(column(admin.commands(batch), "outcome")).isSubsetOf("stored", "applied");
    }
  }

  private static JsonNode ask(Caller caller, String route, String subject, String more) {
    return caller.post("/v1/" + route, "{'subject':'" + subject + "'" + more + "}").ok();
  }

  private static JsonNode json(String singleQuoted) {
    return Caller.parse(singleQuoted.replace('\'', '"'));
  }

  private static Verdict verify(JsonNode certificate, String subject) {
    return Verifier.verify(
        Certificate.parse(certificate.toString().getBytes(UTF_8)),
        served.rig.backends().verifierKeys(),
        subject);
  }

  private static List<String> listed(Caller caller, String state) {
    return column(caller.get("/v1/erasures?state=" + state).ok().get("erasures"), "erasure");
  }

  private static JsonNode tool(String name, String arguments) {
    String call =
        "{'jsonrpc':'2.0','id':1,'method':'tools/call','params':{'name':'%s','arguments':%s}}";
    return Caller.parse(
        admin
            .post("/mcp", call.formatted(name, arguments))
            .ok()
            .at("/result/content/0/text")
            .asText());
  }

  @Test
  void aHeldErasure_isShownAndListedAsDeferredAndThenCertifiedUnderEachId() {
    send(
        """
        {'type':'write','subjects':['bob','carol'],'text':'flatmates'}
        {'type':'link','subject':'bob','alias':'slack:1'}
        {'type':'hold','subject':'bob','id':'a','basis':'litigation'}
        {'type':'restrict','subject':'bob','basis':'consent'}""",
        "{'type':'hold','subject':'slack:1','id':'b','basis':'retention'}",
        "{'type':'hold','subject':'carol','id':'c'}");
    assertThat(ask(admin, "erasures/preview", "bob", "").get("outcome").asText())
        .isEqualTo("deferred");
    Caller stranger = served.caller("acme", TokenRole.values());

    try (Caller.Events events = admin.events();
        Caller.Events strangers = stranger.events()) {
      long deferral = admin.erase("bob");

      JsonNode status = ask(admin, "subjects/status", "bob", "");
      assertThat(column(status.get("holds"), "through"))
          .containsExactly("subject", "alias", "co-subject");
      assertThat(column(status.get("holds"), "basis"))
          .containsExactly("litigation", "retention", "unspecified");
      assertThat(Instant.parse(status.at("/holds/0/at").asText()))
          .isBetween(Instant.now().minusSeconds(120), Instant.now());
      assertThat(status.at("/restriction/basis").asText()).isEqualTo("consent");
      assertThat(status.get("aliasIds")).isEqualTo(json("['slack:1']"));
      assertThat(status.get("deferral").asLong()).isEqualTo(deferral);
      assertThat(status.get("waiting").asBoolean()).isTrue();
      assertThat(
              ask(served.caller("", TokenRole.AUDIT, TokenRole.READ), "subjects/status", "bob", "")
                  .toString())
          .doesNotContain("slack");
      assertThat(tool("subject_status", "{'subject':'bob'}").toString())
          .contains("co-subject")
          .doesNotContain("slack");
      assertThat(tool("confirm_key_destroyed", "{'erasure':" + deferral + "}").get("destroyed"))
          .isEqualTo(json("false"));
      for (String state : List.of("open", "all")) {
        assertThat(listed(admin, state)).contains("" + deferral);
        assertThat(listed(stranger, state)).isEmpty();
      }

      send(
          "{'type':'release','subject':'bob','id':'a'}{'type':'release','subject':'bob','id':'b'}",
          "{'type':'release','subject':'carol','id':'c'}");
      long erasure = ask(admin, "subjects/status", "slack:1", "").get("erasure").asLong();
      assertThat(events.untilFinal(erasure))
          .containsSubsequence(deferral + " deferred", deferral + " deferred", erasure + " final");
      long theirs = stranger.erase("bob");
      assertThat(strangers.untilFinal(theirs)).allMatch(stage -> stage.startsWith(theirs + " "));
      assertThat(listed(admin, "all")).contains("" + erasure).doesNotContain("" + deferral);
      assertThat(admin.get("/v1/erasures/" + deferral).ok().get("waiting").asBoolean()).isFalse();

      assertThat(verify(ask(admin, "subjects/certificate", "slack:1", ""), "slack:1").stage())
          .isEqualTo("final");
      assertThat(
              verify(
                      ask(admin, "subjects/certificate", "slack:1", ",'erasure':" + deferral),
                      "slack:1")
                  .stage())
          .isEqualTo("deferred");
      admin
          .post("/v1/subjects/certificate", "{'subject':'carol','erasure':" + erasure + "}")
          .isProblem(404, "not-found");
      assertThat(
              tool("check_certificate", "{'subject':'slack:1','erasure':" + erasure + "}")
                  .get("valid")
                  .asBoolean())
          .isTrue();
      assertThat(
              tool("confirm_key_destroyed", "{'erasure':" + erasure + "}")
                  .get("destroyed")
                  .asBoolean())
          .isTrue();
    }
  }

  @Test
  void anErasureByPurpose_isPreviewedAndListedWithItsScopeAndNotOverclaimed() {
    send(
        """
        {'type':'write','subject':'dan','text':'advert','purpose':'Ads'}
        {'type':'write','subject':'dan','text':'ticket','purpose':'support'}""");
    VECTORS.records.put("dan's", "dan");

    JsonNode preview = ask(admin, "erasures/preview", "dan", ",'purposes':['ads']");
    long erasure =
        admin
            .commands("{'type':'erase','subject':'dan','purposes':['ads']}")
            .at("/0/certificate")
            .asLong();
    served.rig.awaitFinal(erasure);

    assertThat(preview.get("memories").asInt()).isEqualTo(1);
    assertThat(column(preview.get("stores"), "onErasure")).containsOnly("not covered");
    assertThat(VECTORS.records).containsKey("dan's");
    assertThat(admin.get("/v1/erasures?state=all").ok().at("/erasures/0/scope").asText())
        .isEqualTo("purposes");
    JsonNode tried = tool("confirm_key_destroyed", "{'erasure':" + erasure + "}");
    assertThat(tried.get("destroyed").isNull()).isTrue();
    assertThat(tried.get("oldRootsDestroyed").asBoolean()).isTrue();
    admin
        .post("/v1/erasures/preview", "{'subject':'dan','purposes':[]}")
        .isProblem(400, "invalid-field");
  }

  @Test
  void lineage_isTracedDownstreamAndPreviewedWithEachStoresCountOrFailure() {
    send(
        """
        {'type':'link','subject':'eve','alias':'crm:7'}
        {'type':'lineage','subject':'eve','store':'vectors','records':['v-1'],'source':'m-1'}
        {'type':'lineage','subject':'eve','store':'vectors','records':['v-2'],'source':'m-2'}
        {'type':'lineage','subject':'eve','store':'warehouse','records':['w-1','m-1'],'source':'v-1'}""",
        "{'type':'lineage','subject':'crm:7','store':'files','source':'w-1','contained':true}");
    VECTORS.records.putAll(Map.of("v-1", "", "by alias", "crm:7", "another's", "crm:8"));

    JsonNode traced = ask(admin, "subjects/footprint", "eve", ",'from':'m-1'").get("copies");
    assertThat(column(traced, "store")).containsExactly("vectors", "warehouse", "files");
    assertThat(column(traced, "depth")).containsExactly("1", "2", "3");
    assertThat(ask(admin, "subjects/footprint", "crm:7", "").get("copies")).hasSize(4);

    GRAPH.stop();
    JsonNode preview = ask(admin, "erasures/preview", "eve", "");
    GRAPH.restart();
    assertThat(preview.get("stores"))
        .isEqualTo(
            json(
                """
        [{'store':'graph','onErasure':'deleted','recorded':0,'failure':'store graph: it is down'},
         {'store':'vectors','onErasure':'deleted','recorded':2,'count':2,'counts':{'records':2}},
         {'store':'warehouse','onErasure':'not covered','recorded':2},
         {'store':'files','onErasure':'shredded','recorded':0}]"""));
    assertThat(VECTORS.records).containsKeys("v-1", "by alias");
  }

  @Test
  void aContainedCopy_opensForItsPersonAloneAndDiesWithThem() {
    Subject fay = Subject.of("fay");
    byte[] data = "a transcript".getBytes(UTF_8);
    ContainedCopies copies =
        new ContainedCopies(new LetheApi(admin.server(), admin.token() + "\n"));

    byte[] sealed = copies.seal(fay, "Files", data);
    byte[] largest = copies.seal(fay, "files", new byte[512 << 10]);

    assertThat(ask(admin, "subjects/footprint", "fay", "").get("copies")).hasSize(1);
    assertThat(new String(sealed, UTF_8)).doesNotContain("transcript");
    assertThat(copies.open(fay, sealed)).isEqualTo(data);
    assertThat(copies.open(fay, largest)).hasSize(512 << 10);
    isRefused("too-large", () -> copies.seal(fay, "files", new byte[(512 << 10) + 1]));
    copies.seal(Subject.of("gil"), "files", data);
    isRefused("seal-damaged", () -> copies.open(Subject.of("gil"), sealed));
    isRefused("seal-damaged", () -> copies.open(Subject.of("acme", "fay"), sealed));
    isRefused("seal-damaged", () -> copies.open(fay, Arrays.copyOf(sealed, sealed.length - 1)));
    byte[] newer = sealed.clone();
    newer[0] = 2;
    isRefused("seal-version", () -> copies.open(fay, newer));

    send("{'type':'restrict','subject':'fay'}");
    isRefused("restricted", () -> copies.open(fay, sealed));
    isRefused("restricted", () -> copies.seal(fay, "files", data));
    send(
        """
        {'type':'unrestrict','subject':'fay'}
        {'type':'forget','subject':'fay','id':'replaces the key'}
        {'type':'link','subject':'fay','alias':'fay-2'}""");
    assertThat(copies.open(Subject.of("fay-2"), sealed)).isEqualTo(data);

    long erasure = admin.erase("fay");
    isRefused("erased", () -> copies.open(fay, sealed));
    isRefused("erased", () -> copies.seal(fay, "files", data));
    served.rig.awaitFinal(erasure);
    assertThat(verify(admin.get("/v1/certificates/" + erasure).ok(), "fay").finality().stores())
        .anyMatch(Map.of("store", "files", "state", "shredded")::equals);
    send("{'type':'reopen','subject':'fay'}");
    assertThat(copies.open(fay, copies.seal(fay, "files", data))).isEqualTo(data);
    isRefused("erased", () -> copies.open(fay, sealed));
  }

  @Test
  void anExport_isAnchoredFirstAndHasWhatIsRestrictedOrExpiredButNamesNobodyElse() {
    send(
        "{'type':'hold','subject':'ian','id':'case','basis':'litigation'}",
        """
        {'type':'restrict','subject':'hana'}
        {'type':'link','subject':'hana','alias':'slack:2'}
        {'type':'lineage','subject':'hana','store':'warehouse','records':['w-9']}
        {'type':'write','subject':'hana','id':'old','text':'a','purpose':'Support','basis':'consent','time':1000,'expires':2000}
        {'type':'write','subjects':['hana','ian'],'id':'ours','text':'b','purpose':'support','basis':'contract','time':3000}""",
        "{'type':'write','subject':'slack:2','id':'aliased','embedding':[0.5],'time':4000}");

    JsonNode export = ask(served.caller("", TokenRole.EXPORT), "subjects/export", "hana", "");

    Erasures anchored = new Erasures(served.rig.store());
    assertThat(
            LongStream.range(0, served.rig.store().log().latest().orElseThrow().checkpoint().size())
                .mapToObj(anchored::entry))
        .anyMatch(
            e ->
                e instanceof Entry.Exported logged
                    && logged.from().toString().equals(export.get("loggedAs").asText()));
    assertThat(export.get("state").asText()).isEqualTo("restricted");
    assertThat(column(export.get("memories"), "id")).containsExactly("old", "ours", "aliased");
    assertThat(column(export.get("memories"), "expired")).containsExactly("true", "", "");
    assertThat(column(export.get("memories"), "shared")).containsExactly("", "true", "");
    assertThat(export.at("/purposes/1"))
        .isEqualTo(
            json(
                """
        {'purpose':'support','bases':['consent','contract'],'memories':2,
         'first':'1970-01-01T00:00:01Z','last':'1970-01-01T00:00:03Z'}"""));
    assertThat(export.get("aliasIds")).isEqualTo(json("['slack:2']"));
    assertThat(export.at("/copies/0/records/0").asText()).isEqualTo("w-9");
    assertThat(export.get("holds")).isEqualTo(json("[{'through':'co-subject'}]"));
    assertThat(export.toString()).doesNotContain("\"ian\"", "litigation");
  }

  @Test
  void aForgetThatResumed_isFoundByItsSubjectAndARepeatedHoldSaysThatItChangedNothing() {
    String hold = "{'type':'hold','subject':'jo','id':'case'}";
    send(
        "{'type':'write','subject':'jo','id':'m','text':'a'}",
        "{'type':'lineage','subject':'jo','store':'warehouse'}");
    assertThat(admin.commands(hold).get(0).has("repeat")).isFalse();
    admin.commands("{'type':'forget','subject':'jo','id':'m'}");
    assertThat(ask(admin, "subjects/status", "jo", "").has("partial")).isFalse();

    send("{'type':'release','subject':'jo','id':'case'}");
    JsonNode status = ask(admin, "subjects/status", "jo", "");
    JsonNode certificate =
        ask(admin, "subjects/certificate", "jo", ",'erasure':" + status.at("/partial/erasure"));

    assertThat(status.get("state").asText()).as("for the copy").isEqualTo("active");
    assertThat(status.has("stage")).as("the person is not erased").isFalse();
    assertThat(status.at("/partial/otherStores").asText()).isEqualTo("not covered");
    assertThat(verify(certificate, "jo").memories()).isEqualTo(1);
    assertThat(admin.commands(hold).at("/0/repeat").asBoolean()).isTrue();

    admin.erase("jo");
    assertThat(ask(admin, "subjects/status", "jo", "").has("partial")).isFalse();
  }
}
