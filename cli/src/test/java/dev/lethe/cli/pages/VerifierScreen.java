package dev.lethe.cli.pages;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.lethe.cli.pages.Chromium.button;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.FilePayload;
import java.io.IOException;
import java.nio.file.Path;

/** What a person does with the verifier. */
record VerifierScreen(Page page) {
  private static final int MOST_PHOTOS = 4;

  /** Opens the single file on a phone with no network. */
  static VerifierScreen offline(Chromium chromium, Path file) {
    Page page = chromium.phone();
    page.context().setOffline(true);
    page.navigate(file.toUri().toString());
    return new VerifierScreen(page);
  }

  VerifierScreen pin(String keys) {
    page.getByLabel("Verifier key").fill(keys);
    button(page, "Pin this key").click();
    assertThat(page.getByLabel("Verifier key")).isHidden();
    return this;
  }

  VerifierScreen about(String subject) {
    page.locator("#subject").fill(subject);
    return this;
  }

  Locator paste(String certificate) {
    page.getByLabel("Or paste it").fill(certificate);
    button(page, "Check the certificate").click();
    return result();
  }

  Locator choose(String certificate) {
    return choose(
        new FilePayload("certificate.json", "application/json", certificate.getBytes(UTF_8)));
  }

  Locator choosePhoto(byte[] jpeg) {
    return choose(new FilePayload("photo.jpg", "image/jpeg", jpeg));
  }

  /**
   * Takes photos until every code is read, as the page asks. A new certificate has new codes, and
   * one photo may miss one of them.
   */
  Locator photograph(Printout paper) throws IOException {
    for (int take = 0; take < MOST_PHOTOS; take++) {
      choosePhoto(paper.photo(take));
      assertThat(source()).not().containsText("Reading");
      if (!source().textContent().matches(".*(Still needed|Nothing was read).*")) {
        break;
      }
    }
    return result();
  }

  Locator source() {
    return page.locator("#source");
  }

  Locator result() {
    return page.locator("#result");
  }

  private Locator choose(FilePayload file) {
    page.locator("#file").setInputFiles(file);
    return result();
  }
}
