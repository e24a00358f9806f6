package dev.lethe.cli.pages;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.lethe.cli.pages.Chromium.button;
import static dev.lethe.cli.pages.Chromium.link;
import static dev.lethe.cli.pages.ConsoleScreen.name;
import static dev.lethe.cli.pages.ConsoleScreen.open;
import static dev.lethe.cli.pages.ConsoleScreen.signIn;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Route;
import com.microsoft.playwright.options.AriaRole;
import dev.lethe.cli.api.Served;
import dev.lethe.console.Console;
import dev.lethe.console.pages.VerifierPage;
import dev.lethe.core.certificate.SampleCertificates;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The served pages on sample certificates, with no job behind them. */
@Tag("outside")
class CertificatePagesTest {
  @TempDir static Path folder;
  @AutoClose private static Served served;
  @AutoClose private static Chromium chromium;

  @BeforeAll
  static void start() {
    served = new Served(Map.of());
    chromium = new Chromium(folder.resolve("film.mjpeg"));
  }

  @AfterEach
  void close() {
    chromium.closePages();
  }

  @Test
  void aCertificateFromTenMillionEntries_fitsOneSheetAndIsReadByCameraAndFromPhotos()
      throws Exception {
    Page page = signIn(chromium, served);
    // One made by SampleCertificates.large() and kept, since new keys would give each run other
    // codes to read.
    String certificate = resource("large-certificate.json");
    String keys = resource("large-certificate.vkey");
    String head = new ObjectMapper().writeValueAsString(Map.of("keys", keys.lines().toList()));
    page.route("**/v1/log", route -> route.fulfill(new Route.FulfillOptions().setBody(head)));
    page.route(
        "**/v1/certificates/4",
        route -> route.fulfill(new Route.FulfillOptions().setBody(certificate)));
    page.navigate(served.console.url() + "/#/certificate/4");
    assertThat(page.getByRole(AriaRole.FIGURE)).hasCount(6);
    Printout paper = new Printout(page, "paper-large");
    Files.write(folder.resolve("film.mjpeg"), paper.film());

    VerifierScreen phone = VerifierScreen.offline(chromium, VerifierPage.writeTo(folder)).pin(keys);
    phone.choosePhoto(paper.closeUp(65, 200));
    assertThat(phone.source()).containsText("of 6 codes read. Still needed");
    assertThat(phone.result()).isEmpty();
    assertThat(phone.choosePhoto(paper.photo(0))).containsText("in a log of 10,000,000 entries");

    phone.page().context().grantPermissions(List.of("camera"));
    phone.about(SampleCertificates.ALICE);
    button(phone.page(), "Scan the codes").click();
    assertThat(phone.page().locator("#camera-hint")).containsText("of 6 codes read");
    phone
        .page()
        .screenshot(
            new Page.ScreenshotOptions()
                .setPath(Path.of("target/screenshots/verifier-camera.png")));
    assertThat(phone.result()).containsText("Genuine, and about this person");
    assertThat(phone.page().evaluate("document.querySelector('video').srcObject.active"))
        .isEqualTo(false);
  }

  @Test
  void theServedVerifier_isInstallableAndThenOpensWithoutItsServer() {
    Console server = served.serve(Map.of());
    Page page = chromium.phone();
    page.navigate(server.url() + "/");
    link(page, "The verifier").click();
    VerifierScreen phone = new VerifierScreen(page).pin(SampleCertificates.KEYS);
    page.evaluate("navigator.serviceWorker.ready.then(() => true)");
    // Chromium installs nothing from a test's private window, and must have no other objection.
    assertThat(
            page.context()
                .newCDPSession(page)
                .send("Page.getInstallabilityErrors")
                .getAsJsonArray("installabilityErrors"))
        .allMatch(error -> error.toString().contains("in-incognito"));

    server.close();
    page.context().setOffline(true);
    page.reload();
    assertThat(phone.choose(SampleCertificates.small())).containsText("Erased, and final");
  }

  @Test
  void aCertificateWithAnyByteChanged_failsInTheBrowser() {
    Page page = open(chromium, served);
    Object refused =
        page.evaluate(
            """
            async ([text, keys, subject]) => {
              const { IntegrityError, utf8 } = await import("/proof/bytes.js");
              const { verifyCertificate } = await import("/proof/certificate.js");
              const trusted = await (await import("/proof/key.js")).parseKeys(keys);
              const file = utf8(text);
              await verifyCertificate(file, trusted, subject);
              const results = await Promise.allSettled(Array.from(file, (byte, i) =>
                verifyCertificate(file.with(i, byte ^ 1), trusted, subject)));
              return results.filter(({ reason }) => reason instanceof IntegrityError).length;
            }""",
            List.of(SampleCertificates.small(), SampleCertificates.KEYS, SampleCertificates.ALICE));
    assertThat(refused).isEqualTo(SampleCertificates.small().getBytes(UTF_8).length);
  }

  private static String resource(String name) throws IOException {
    try (InputStream in = CertificatePagesTest.class.getResourceAsStream(name)) {
      return new String(in.readAllBytes(), UTF_8);
    }
  }
}
