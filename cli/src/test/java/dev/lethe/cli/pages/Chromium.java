package dev.lethe.cli.pages;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserContext;
import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.ColorScheme;
import dev.lethe.store.drill.Programs;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The Chromium on PATH. It leaves a picture of each page in target/screenshots. */
final class Chromium implements AutoCloseable {
  private static final double PATIENCE_MS = 30_000;

  private final Playwright playwright;
  private final Browser browser;
  private final List<String> errors = new ArrayList<>();

  /** Starts one whose camera shows the JPEG frames that {@code film} has when it is turned on. */
  Chromium(Path film) {
    Path program = Programs.find("chromium");
    playwright =
        Playwright.create(
            new Playwright.CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
    browser =
        playwright
            .chromium()
            .launch(
                new BrowserType.LaunchOptions()
                    .setExecutablePath(program)
                    .setArgs(
                        List.of(
                            "--disable-gpu",
                            "--disable-quic",
                            "--disable-background-networking",
                            "--disable-component-update",
                            "--disable-sync",
                            "--use-fake-device-for-media-stream",
                            "--use-file-for-fake-video-capture=" + film)));
    PlaywrightAssertions.setDefaultAssertionTimeout(PATIENCE_MS);
  }

  Page desktop() {
    return open(new Browser.NewContextOptions().setViewportSize(1200, 760));
  }

  Page phone() {
    return open(
        new Browser.NewContextOptions()
            .setViewportSize(375, 740)
            .setIsMobile(true)
            .setHasTouch(true));
  }

  private Page open(Browser.NewContextOptions options) {
    BrowserContext context = browser.newContext(options.setTimezoneId("Europe/Berlin"));
    context.setDefaultTimeout(PATIENCE_MS);
    Page page = context.newPage();
    page.onPageError(errors::add);
    page.onConsoleMessage(
        message -> {
          // The API's refusals are logged too, and the tests ask for those.
          if (message.type().equals("error") && !message.location().contains("/v1/")) {
            errors.add(message.text() + " at " + message.location());
          }
        });
    return page;
  }

  /** Closes the pages, and fails if one threw an error or broke its security policy. */
  void closePages() {
    browser.contexts().forEach(BrowserContext::close);
    List<String> seen = List.copyOf(errors);
    errors.clear();
    assertThat(seen).isEmpty();
  }

  static Locator button(Page page, String name) {
    return page.getByRole(
        AriaRole.BUTTON, new Page.GetByRoleOptions().setName(name).setExact(true));
  }

  static Locator link(Page page, String name) {
    return page.getByRole(AriaRole.LINK, new Page.GetByRoleOptions().setName(name).setExact(true));
  }

  static Locator region(Page page, String name) {
    return page.getByRole(
        AriaRole.REGION, new Page.GetByRoleOptions().setName(name).setExact(true));
  }

  /** Takes a picture as it is, and a dark one at a small phone's width, where it must fit. */
  static void shoot(Page page, String name) {
    var size = page.viewportSize();
    picture(page, name);
    page.setViewportSize(360, 740);
    page.emulateMedia(new Page.EmulateMediaOptions().setColorScheme(ColorScheme.DARK));
    picture(page, name + "-dark");
    assertThat(page.evaluate("document.documentElement.scrollWidth"))
        .as("the width of %s", name)
        .isEqualTo(360);
    page.emulateMedia(new Page.EmulateMediaOptions().setColorScheme(ColorScheme.LIGHT));
    page.setViewportSize(size.width, size.height);
  }

  private static void picture(Page page, String name) {
    Path file = Path.of("target", "screenshots", name + ".png");
    page.screenshot(new Page.ScreenshotOptions().setPath(file).setFullPage(true));
  }

  @Override
  public void close() {
    playwright.close();
  }
}
