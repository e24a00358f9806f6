package dev.lethe.cli.pages;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static dev.lethe.cli.pages.Chromium.button;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import dev.lethe.cli.api.Served;

/** What a person types into the console. */
final class ConsoleScreen {
  private ConsoleScreen() {}

  static Page open(Chromium chromium, Served served) {
    Page page = chromium.desktop();
    page.navigate(served.console.url() + "/");
    return page;
  }

  static Page signIn(Chromium chromium, Served served) {
    Page page = open(chromium, served);
    submitToken(page, served.admin.token());
    assertThat(button(page, "Sign out")).isVisible();
    return page;
  }

  static void submitToken(Page page, String token) {
    enter(page.getByLabel("Access token"), token);
  }

  static void lookUp(Page page, String subject) {
    enter(page.getByLabel("E-mail address or other id"), subject);
  }

  static void name(Page page, String subject) {
    enter(page.getByLabel("Name the person on it"), subject);
  }

  private static void enter(Locator field, String text) {
    field.fill(text);
    field.press("Enter");
  }
}
