package dev.lethe.cli.pages;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.lethe.cli.pages.Chromium.button;
import static dev.lethe.cli.pages.Chromium.shoot;
import static dev.lethe.core.certificate.SampleCertificates.ALICE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.FilePayload;
import dev.lethe.cli.Lethe;
import dev.lethe.core.certificate.Cases;
import dev.lethe.core.certificate.Cases.Case;
import dev.lethe.core.certificate.SampleCertificates;
import dev.lethe.core.note.LocalSigner;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * The file that {@code lethe verifier} writes, offline on a phone. PagesTest scans paper with it.
 */
@Tag("outside")
class VerifierPageTest {
  /** How the page must put each claim. None is the start of another kind's. */
  private static final Map<String, String> HEADLINES =
      Map.of(
          "anchored all", "Erased, not yet final",
          "final all", "Erased, and final",
          "final everyone", "Everyone erased, and final",
          "anchored part", "Some memories erased, not yet final",
          "final part", "Some memories erased, and final",
          "deferred all", "Not erased: the request is deferred",
          "deferred part", "Not erased: the request is deferred");

  @TempDir static Path folder;
  @AutoClose private static Chromium chromium;
  private VerifierScreen verifier;
  private Page page;

  @BeforeAll
  static void start() {
    assertThat(Lethe.run("verifier", folder.toString())).isZero();
    assertThat(Lethe.run("verifier", folder.toString())).as("into a folder in use").isEqualTo(2);
    chromium = new Chromium(folder.resolve("none.mjpeg"));
  }

  @BeforeEach
  void open() {
    verifier = VerifierScreen.offline(chromium, folder.resolve("index.html"));
    page = verifier.page();
  }

  @AfterEach
  void close() {
    chromium.closePages();
  }

  @Test
  void eachSharedCase_endsAsInTheJavaVerifier() {
    verifier.pin(SampleCertificates.KEYS);
    for (Case shared : Cases.all()) {
      // The edit takes the last result away.
      verifier.about(Objects.toString(shared.subject(), ""));
      Locator notice = verifier.choose(shared.file()).locator(".notice");
      if (shared.valid()) {
        assertThat(notice.textContent())
            .as("%s", shared)
            .startsWith(HEADLINES.get(shared.expected()));
      } else {
        assertThat(notice.textContent())
            .as("%s", shared)
            .matches("(Do not trust this certificate|Not about this person).*")
            .containsIgnoringCase(shared.expected());
      }
    }
  }

  @Test
  void withoutAPinnedKey_nothingIsGenuine() {
    shoot(page, "verifier-empty");
    assertThat(verifier.paste(SampleCertificates.small())).containsText("Pin a key first");

    Map<String, String> refused =
        Map.of(
            LocalSigner.generate("a").exposeSecret(),
            "This is a private key",
            SampleCertificates.KEYS.replace("example.com", "example.net"),
            "id does not match",
            "hello",
            "name+id+base64");
    refused.forEach(
        (key, cause) -> {
          page.getByLabel("Verifier key").fill(key);
          button(page, "Pin this key").click();
          assertThat(page.locator("#key-problem")).containsText(cause);
        });
    assertThat(page.locator("#pins li")).hasCount(0);
  }

  @Test
  void aKeyFromAFile_staysPinnedUntilItIsRemoved() {
    String key = SampleCertificates.KEYS.lines().findFirst().orElseThrow();
    byte[] saved = ("\ufeff\r\n" + key + "\r\n").getBytes(UTF_8);
    page.waitForFileChooser(button(page, "Choose a key file")::click)
        .setFiles(new FilePayload("log.vkey", "text/plain", saved));
    assertThat(page.locator("#pins li")).hasCount(1);
    page.reload();

    assertThat(verifier.paste(SampleCertificates.small()))
        .containsText("Not checked: no id was given");
    assertThat(verifier.about("bob").result()).isEmpty();
    assertThat(verifier.paste(SampleCertificates.small())).containsText("Not about this person");
    shoot(page, "verifier-refused");
    Locator result = verifier.about(ALICE).paste(SampleCertificates.small());
    assertThat(result).containsText("Genuine, and about this person");
    assertThat(result).containsText("graph (2 records): deleted");
    shoot(page, "verifier");

    page.getByText("Remove").click();
    assertThat(result).isEmpty();
    assertThat(verifier.paste(SampleCertificates.small())).containsText("Pin a key first");
  }

  @Test
  void aPictureWithoutACodeOrARefusedCamera_isSaidPlainly() {
    verifier.choosePhoto(page.screenshot());
    assertThat(verifier.source()).containsText("No code of a certificate was found");
    verifier.choosePhoto(new byte[] {1, 2, 3});
    assertThat(verifier.source()).containsText("cannot open that picture");
    button(page, "Scan the codes").click();
    assertThat(verifier.source()).containsText("Choose a photo instead");
  }
}
