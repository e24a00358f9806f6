package dev.lethe.cli.pages;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.lethe.cli.pages.Chromium.button;
import static dev.lethe.cli.pages.Chromium.link;
import static dev.lethe.cli.pages.Chromium.region;
import static dev.lethe.cli.pages.Chromium.shoot;
import static dev.lethe.cli.pages.ConsoleScreen.lookUp;
import static dev.lethe.cli.pages.ConsoleScreen.name;
import static dev.lethe.cli.pages.ConsoleScreen.open;
import static dev.lethe.cli.pages.ConsoleScreen.signIn;
import static dev.lethe.cli.pages.ConsoleScreen.submitToken;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import dev.lethe.cli.api.Served;
import dev.lethe.cli.rig.Servers;
import dev.lethe.console.access.Token;
import dev.lethe.console.access.TokenRole;
import dev.lethe.console.pages.VerifierPage;
import dev.lethe.core.certificate.Certificate;
import dev.lethe.core.certificate.Verdict;
import dev.lethe.core.certificate.Verifier;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Memory;
import dev.lethe.core.note.VerifierKey;
import dev.lethe.embedded.Postgres;
import dev.lethe.inference.Embedder;
import dev.lethe.inference.hub.Progress;
import dev.lethe.store.drill.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The console against the real job, and its paper under the verifier. */
@Tag("outside")
class PagesTest {
  private static final String ALICE = "alice@example.com";

  @TempDir static Path folder;
  @AutoClose private static Served served;
  @AutoClose private static Chromium chromium;
  private static Path verifierFile;
  private static String keys;

  @BeforeAll
  static void start() throws IOException {
    Postgres postgres = Servers.postgres();
    String crm = postgres.createDatabase("crm");
    Sql.execute(
        postgres,
        crm,
        "CREATE TABLE notes AS SELECT unnest('{bob@example.com,slack:U024}'::TEXT[]) AS who");
    served =
        new Served(
            Map.of(
                "lethe.keyring.rotation-interval", "1 d",
                "lethe.controller", "Example Ltd",
                "lethe.stores.crm.type", "sql",
                "lethe.stores.crm.url", crm,
                "lethe.stores.crm.user", postgres.user(),
                "lethe.stores.crm.password-file",
                    Files.writeString(folder.resolve("password"), postgres.password()).toString(),
                "lethe.stores.crm.table", "notes",
                "lethe.stores.crm.subject-column", "who"));
    served.rig.set("lethe.probe.inverter", "search");
    served.rig.set("lethe.probe.model", served.rig.options().get("lethe.api.model")).start(1);
    verifierFile = VerifierPage.writeTo(folder);
    chromium = new Chromium(folder.resolve("none.mjpeg"));
    keys = Files.readString(served.rig.folder().verifierKeys());
    rotate();
  }

  @AfterEach
  void close() {
    chromium.closePages();
  }

  @Test
  void anOfficerErasesAPerson_andTheirPaperVerifiesOnAPhone() throws Exception {
    List<String> texts = List.of("kim is allergic to peanuts", "ana likes cats", "bo owes money");
    try (Embedder model =
        Embedder.load(served.rig.options().get("lethe.api.model"), Progress.NONE)) {
      for (String text : texts) {
        String vector = Arrays.toString(model.embed(List.of(text)).get(0));
        command(
            "{'type':'write','subject':'%s','text':'%s','embedding':%s}"
                .formatted(ALICE, text, vector));
      }
    }
    Page page = signIn(chromium, served);
    List<String> addresses = new ArrayList<>();
    page.onRequest(request -> addresses.add(request.url()));
    shoot(page, "people");

    lookUp(page, "alise@example.com");
    assertThat(region(page, "Person")).containsText("Nothing is held under this id");
    lookUp(page, "Alice@Example.com");
    assertThat(region(page, "Person")).containsText("3 memories");
    assertThat(page.getByText("peanuts")).hasCount(0);
    button(page, "Show the memories").click();
    assertThat(region(page, "Memories")).containsText("allergic to peanuts");
    button(page, "Run the attack").click();
    assertThat(page.locator("mark :text-is('bo owes money')")).isVisible();
    button(page, "Log a test").click();
    assertThat(page.getByText("to a similarity of 1.0 of 1")).isVisible();
    shoot(page, "person");

    button(page, "Preview the erasure").click();
    assertThat(page.getByRole(AriaRole.DIALOG)).containsText("3 memories will be destroyed");
    shoot(page, "preview");
    // Enter, pressed without reading, cancels.
    page.keyboard().press("Enter");
    assertThat(page.getByRole(AriaRole.DIALOG)).hasCount(0);
    assertThat(served.rig.texts(ALICE)).hasSize(3);

    button(page, "Preview the erasure").click();
    page.getByLabel("Request received on")
        .fill(LocalDate.now(ZoneOffset.UTC).minusDays(40).toString());
    button(page, "Erase for good").click();
    Locator erasure = region(page, "Erasure");
    assertThat(erasure).containsText("Waiting for the next rotation to start");
    assertThat(erasure.locator(".done")).hasCount(2);
    assertThat(page.getByText("peanuts")).hasCount(0);
    assertThat(page.getByText("money")).hasCount(0);
    assertThat(page.getByText("Text was rebuilt from 3 vectors")).isVisible();
    assertThat(served.rig.recall(ALICE)).isEmpty();
    button(page, "Run the attack").click();
    assertThat(page.getByText("The server has no vector to attack")).isVisible();
    button(page, "Log a test").click();
    assertThat(page.getByText("Nothing opened")).isVisible();
    assertThat(page.getByText("Logged before the erasure")).isVisible();
    shoot(page, "erased");

    link(page, "Erasures").click();
    Locator overdue = region(page, "Not yet final").locator("tr:has-text('Overdue')");
    assertThat(overdue).containsText("The next rotation to start");
    shoot(page, "erasures");
    overdue.getByRole(AriaRole.LINK).click();
    assertThat(page.locator(".done")).hasCount(2);
    rotate();
    assertThat(page.locator(".done")).hasCount(3);
    shoot(page, "erasure");

    Path file = page.waitForDownload(button(page, "Download the certificate")::click).path();
    Verdict verdict =
        Verifier.verify(
            Certificate.parse(Files.readAllBytes(file)), VerifierKey.parseAll(keys), ALICE);
    assertThat(List.of(verdict.stage(), verdict.basis(), verdict.memories()))
        .containsExactly("final", "gdpr-17", 3L);

    link(page, "View and print").click();
    assertThat(page.getByRole(AriaRole.ARTICLE)).containsText("Issued by Example Ltd");
    name(page, "bob");
    assertThat(page.getByRole(AriaRole.ALERT)).containsText("No such erasure covers this subject");
    name(page, ALICE);
    assertThat(page.getByRole(AriaRole.ARTICLE)).containsText(ALICE);
    shoot(page, "certificate");
    assertThat(addresses).noneMatch(address -> address.toLowerCase(Locale.ROOT).contains("alice"));

    VerifierScreen phone = VerifierScreen.offline(chromium, verifierFile).pin(keys).about(ALICE);
    assertThat(phone.photograph(new Printout(page, "paper")))
        .containsText("Genuine, and about this person");
    assertThat(phone.result()).containsText("Erased, and final");
  }

  @Test
  void underAHold_nothingLooksErasedUntilItsReleaseAndTheAliasGetsItsOwnCertificate()
      throws IOException {
    Stream.of(
            "{'type':'write','subjects':['bob@example.com','carol'],'text':'They share a flat'}",
            "{'type':'link','subject':'bob@example.com','alias':'slack:U024'}",
            "{'type':'lineage','subject':'bob@example.com','store':'warehouse','records':['r1']}",
            "{'type':'hold','id':'case-12','subject':'carol','basis':'litigation'}")
        .forEach(PagesTest::command);
    Page page = signIn(chromium, served);
    lookUp(page, "bob@example.com");
    assertThat(region(page, "Person")).containsText("slack:U024");
    assertThat(region(page, "Person")).containsText("on someone who shares a memory");
    assertThat(region(page, "Other stores")).containsText("warehouse 1 copy reported Not covered");
    assertThat(page.waitForDownload(button(page, "Export their data")::click).path())
        .content()
        .contains("They share a flat");

    button(page, "Preview the erasure").click();
    assertThat(page.getByRole(AriaRole.DIALOG)).containsText("A legal hold defers this erasure");
    assertThat(page.getByRole(AriaRole.DIALOG)).containsText("crm 2 records found");
    shoot(page, "preview-held");
    button(page, "Log the request").click();
    assertThat(region(page, "Erasure")).containsText("Deferred: nothing is erased yet");
    shoot(page, "deferred");
    link(page, "View and print").click();
    assertThat(page.getByRole(AriaRole.ARTICLE)).containsText("Certificate of deferral");
    assertThat(page.getByRole(AriaRole.ARTICLE)).containsText("bob@example.com");
    shoot(page, "certificate-deferred");
    link(page, "Erasures").click();
    assertThat(region(page, "Not yet final")).containsText("Deferred");

    link(page, "People").click();
    lookUp(page, "slack:U024");
    assertThat(region(page, "Erasure")).containsText("Deferred");
    command("{'type':'release','id':'case-12','subject':'carol'}");
    assertThat(region(page, "Erasure")).containsText("Waiting for the next rotation to start");
    rotate();
    assertThat(page.locator(".done")).hasCount(3);
    String file =
        Files.readString(
            page.waitForDownload(button(page, "Download the certificate")::click).path());
    VerifierScreen phone = VerifierScreen.offline(chromium, verifierFile).pin(keys);
    Locator result = phone.about("slack:U024").choose(file);
    assertThat(result).containsText("Erased, and final within Lethe");
    assertThat(result).containsText("crm (2 records): deleted");
    assertThat(result).containsText("warehouse: not covered");

    command("{'type':'forget','subject':'carol','id':'m-9'}");
    lookUp(page, "carol");
    assertThat(region(page, "Latest partial erasure")).containsText("only in Lethe");
  }

  @Test
  void theLog_provesItsEntriesAndCatchesEachForgeryOfACopy() throws IOException {
    long index = served.rig.send(Command.erase("tampered")).certificate();
    Page page = signIn(chromium, served);
    link(page, "Log").click();
    assertThat(region(page, "Signed head")).containsText("The signature is valid");
    assertThat(page.waitForDownload(button(page, "Download the key")::click).path())
        .hasContent(keys);
    shoot(page, "log");
    page.getByLabel("Go to entry number").fill("" + index);
    button(page, "Go").click();
    Locator entry = page.locator("details[open]");
    assertThat(entry).containsText("A person was erased");
    entry.getByText("Check its proof").click();
    assertThat(entry).containsText("This entry is in the signed log");
    shoot(page, "entry");

    entry.getByText("Tamper with a copy").click();
    Locator seen = region(page, "What a verifier sees");
    assertThat(seen).containsText("Accepted");
    button(page, "Backdate it by 30 days").click();
    assertThat(seen).containsText("the entry or its proof was changed");
    shoot(page, "tamper");
    page.getByLabel("Then cover your tracks").selectOption("rewrite");
    assertThat(seen).containsText("is invalid");
    page.getByLabel("Then cover your tracks").selectOption("sign");
    assertThat(seen).containsText("not signed by a trusted key");
    button(page, "Start again").click();
    assertThat(seen).containsText("Accepted");
  }

  @Test
  void markupInAnIdOrAMemory_staysText() {
    String markup = "<img src=x onerror=alert(1)><b id=injected>" + "W".repeat(80);
    served.rig.send(Command.write(markup, Memory.ofText(markup)));
    Page page = signIn(chromium, served);
    lookUp(page, markup);
    button(page, "Show the memories").click();
    assertThat(region(page, "Memories")).containsText(markup);
    button(page, "Preview the erasure").click();
    assertThat(page.getByRole(AriaRole.DIALOG)).containsText("Erase " + markup + "?");
    assertThat(page.locator("#injected, main img")).hasCount(0);
    shoot(page, "markup");
  }

  @Test
  void aToken_getsOnlyWhatItsRolesAndTenantAllowUntilItIsRevoked() throws IOException {
    command("{'type':'write','subject':'ines','text':'Only in the default tenant'}");
    Page page = open(chromium, served);
    shoot(page, "sign-in");
    submitToken(page, "wrong \u2603");
    assertThat(page.getByRole(AriaRole.ALERT)).containsText("does not know this token");

    submitToken(page, served.tokens.create(new Token("auditor", Set.of(TokenRole.AUDIT), "acme")));
    lookUp(page, "ines");
    assertThat(region(page, "Person")).containsText("Nothing is held");
    assertThat(button(page, "Preview the erasure")).hasCount(0);
    link(page, "Erasures").click();
    assertThat(region(page, "All erasures")).containsText("Nobody has been erased yet");
    page.reload();
    assertThat(region(page, "Not yet final")).containsText("Nothing is waiting");

    page.context().setOffline(true);
    assertThat(region(page, "All erasures")).containsText("The server cannot be reached");
    shoot(page, "unreachable");
    page.context().setOffline(false);
    assertThat(region(page, "All erasures")).containsText("Nobody has been erased yet");

    served.tokens.revoke("auditor");
    assertThat(page.getByText("You were signed out")).isVisible();
    submitToken(page, served.tokens.create(new Token("agent", Set.of(TokenRole.READ), "")));
    assertThat(page.getByText("needs a token with the role erase or audit")).isVisible();
    button(page, "Sign out").click();
    assertThat(page.evaluate("sessionStorage.length + localStorage.length")).isEqualTo(0);
  }

  private static void command(String json) {
    assertThat(served.admin.commands(json).at("/0/outcome").asText()).isIn("stored", "applied");
  }

  private static void rotate() {
    served.rig.awaitRotation(served.rig.requestRotation());
  }
}
