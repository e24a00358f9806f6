package dev.lethe.inference.hub;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.lethe.core.crypto.Primitives;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Against a hub and its content network, both on loopback. */
class HubTest {
  private static final String COMMIT = "c".repeat(40);
  private static final byte[] WEIGHTS = new byte[200_000];

  @TempDir Path home;
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private final List<String> progress = new ArrayList<>();
  private final Map<String, String> environment = new HashMap<>();
  private volatile byte[] served = WEIGHTS;
  private HttpServer hub;
  private HttpServer content;

  @BeforeEach
  void start() throws IOException {
    content = serve("content", exchange -> served);
    hub = serve("hub", this::answer);
    environment.putAll(
        Map.of("HF_ENDPOINT", url(hub) + "/", "HF_HOME", home.toString(), "HF_TOKEN", "secret"));
  }

  @AfterEach
  void stop() {
    hub.stop(0);
    content.stop(0);
  }

  @Test
  void aModel_isFetchedOnceIntoTheSharedCacheAndOnlyTheHubSeesTheToken() {
    for (int round = 0; round < 2; round++) {
      ModelFiles files = open("owner/model");
      assertThat(files.get("model.safetensors"))
          .isEqualTo(
              home.resolve("hub/models--owner--model/snapshots/" + COMMIT + "/model.safetensors"))
          .hasBinaryContent(WEIGHTS);
      assertThat(files.find("modules.json")).isEmpty();
    }
    assertThat(requests)
        .containsExactly(
            "hub Bearer secret", "hub Bearer secret", "content null", "hub Bearer secret");
    assertThat(progress).endsWith("200/200 kB of model.safetensors");
  }

  @Test
  void aDamagedDownload_isRefusedAndNotKept() {
    served = new byte[WEIGHTS.length - 1];
    assertThatThrownBy(() -> open("owner/model").get("model.safetensors"))
        .hasMessageContaining("damaged");
    served = WEIGHTS;
    assertThat(open("owner/model").get("model.safetensors")).hasBinaryContent(WEIGHTS);
  }

  @Test
  void aModelThatCannotBeHad_isNamedWithTheCause() {
    assertThatThrownBy(() -> open("owner/other").get("config.json"))
        .hasMessageContainingAll("owner/other", "no such model");
    assertThatThrownBy(() -> open("./missing")).hasMessageContaining("neither a folder nor a name");
    requests.clear();
    environment.put("HF_HUB_OFFLINE", "1");
    assertThatThrownBy(() -> open("owner/model").get("config.json"))
        .hasMessageContaining("HF_HUB_OFFLINE");
    assertThat(requests).isEmpty();
  }

  private ModelFiles open(String name) {
    return ModelFiles.open(
        name, (unit, done, total) -> progress.add(done + "/" + total + " " + unit), environment);
  }

  private byte[] answer(HttpExchange exchange) {
    String path = exchange.getRequestURI().getPath();
    exchange.getResponseHeaders().set("X-Repo-Commit", COMMIT);
    if (path.equals("/owner/model/resolve/" + COMMIT + "/model.safetensors")) {
      exchange.getResponseHeaders().set("Location", url(content));
      exchange
          .getResponseHeaders()
          .set("X-Linked-Etag", '"' + HexFormat.of().formatHex(Primitives.sha256(WEIGHTS)) + '"');
    }
    return path.equals("/owner/model/resolve/main/config.json") ? new byte[0] : null;
  }

  private HttpServer serve(String name, Function<HttpExchange, byte[]> bodies) throws IOException {
    HttpServer server =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            requests.add(name + " " + exchange.getRequestHeaders().getFirst("Authorization"));
            byte[] body = bodies.apply(exchange);
            int status =
                exchange.getResponseHeaders().containsKey("Location")
                    ? 302
                    : body == null ? 404 : 200;
            boolean empty = body == null || body.length == 0;
            exchange.sendResponseHeaders(status, empty ? -1 : body.length);
            if (!empty) {
              exchange.getResponseBody().write(body);
            }
          }
        });
    server.start();
    return server;
  }

  private static String url(HttpServer server) {
    return "http://localhost:" + server.getAddress().getPort();
  }
}
