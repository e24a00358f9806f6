package dev.lethe.console.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.console.access.StorePool;
import dev.lethe.console.access.TokenRole;
import dev.lethe.console.pages.VerifierPage;
import dev.lethe.console.request.Problem;
import dev.lethe.core.command.Json;
import dev.lethe.store.Head;
import dev.lethe.store.Policy;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What the server says about itself, and the web pages. */
public final class SiteRoutes {
  /** No part starts with a dot, so no path leaves the folder. */
  private static final Pattern FILE = Pattern.compile("(?:/[\\w-][\\w.-]*+){1,8}");

  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html; charset=utf-8",
          "js", "text/javascript; charset=utf-8",
          "css", "text/css; charset=utf-8",
          "json", Exchange.JSON,
          "webmanifest", "application/manifest+json",
          "svg", "image/svg+xml",
          "png", "image/png",
          "txt", "text/plain; charset=utf-8");

  private static final String POLICY =
      "default-src 'none'; script-src 'self'%s; style-src 'self'%s; img-src 'self' data: blob:;"
          + " connect-src 'self'; manifest-src 'self'; worker-src 'self'; base-uri 'none';"
          + " form-action 'none'; frame-ancestors 'none'";

  private final StorePool stores;
  private final Policy policy;

  public SiteRoutes(StorePool stores, Policy policy) {
    this.stores = stores;
    this.policy = policy;
  }

  public List<Route> routes() {
    return List.of(
        Route.get("/v1/whoami", Set.of(TokenRole.values()), this::whoAmI),
        Route.get("/healthz", Route.PUBLIC, this::health),
        Route.get(
            "/openapi.json",
            Route.PUBLIC,
            exchange -> exchange.answer(Exchange.JSON, resource("/openapi.json"))));
  }

  /** Returns the route for every GET that no other takes. */
  public static Route pages() {
    return Route.get("/*", Route.PUBLIC, SiteRoutes::page);
  }

  private void whoAmI(Exchange exchange) {
    exchange.answer(
        out -> {
          exchange.token().writeFields(out);
          out.writeStringField("controller", policy.controller());
          Json.writeStrings(out, "bases", policy.bases().stream().sorted());
        });
  }

  private void health(Exchange exchange) {
    stores.get(store -> store.db().get(Head::read).requireLive());
    exchange.answer(out -> out.writeStringField("status", "ok"));
  }

  private static void page(Exchange exchange) throws IOException {
    String asked = exchange.http().path();
    if (asked.equals("/verify")) {
      // The page's own addresses are relative, so it is not served here.
      exchange.http().redirect("verify/");
      return;
    }
    String path = asked.endsWith("/") ? asked + "index.html" : asked;
    String type = TYPES.get(path.substring(path.lastIndexOf('.') + 1));
    if (type == null || !FILE.matcher(path).matches()) {
      throw noPage();
    }
    byte[] file = path.equals("/verify/index.html") ? VerifierPage.html() : resource("/web" + path);
    String html = path.endsWith(".html") ? new String(file, UTF_8) : "";
    exchange
        .http()
        .header("Cache-Control", "no-cache")
        .header(
            "Content-Security-Policy",
            POLICY.formatted(hashes("script", html), hashes("style", html)));
    exchange.answer(type, file);
  }

  /** Allows a page's own inline elements, which a page that stands alone needs, and no others. */
  private static String hashes(String element, String html) {
    return Pattern.compile("(?s)<%1$s[^>]*+>(?!</%1$s>)(.+?)</%1$s>".formatted(element))
        .matcher(html)
        .results()
        .map(inline -> VerifierPage.hashSource(inline.group(1)))
        .collect(Collectors.joining());
  }

  private static byte[] resource(String name) throws IOException {
    try (InputStream in = SiteRoutes.class.getResourceAsStream("/dev/lethe/console" + name)) {
      if (in == null) {
        throw noPage();
      }
      return in.readAllBytes();
    }
  }

  private static Problem noPage() {
    return Problem.notFound("there is no such page or route; see /openapi.json");
  }
}
