package dev.lethe.store.adapter;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.lethe.embedded.Loopback;
import dev.lethe.store.drill.OtherStore;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Stands before a store and drops every second deletion, as a crash would. */
final class Cutter implements AutoCloseable {
  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final AtomicInteger deletions = new AtomicInteger();
  private final HttpServer server;
  private final String upstream;

  Cutter(OtherStore store) throws IOException {
    upstream = store.connection().get("url");
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::relay);
    server.start();
  }

  String url() {
    return "http://" + Loopback.HOST + ":" + server.getAddress().getPort();
  }

  @Override
  public void close() {
    server.stop(0);
  }

  private void relay(HttpExchange exchange) throws IOException {
    try (exchange) {
      String body = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
      if (body.contains(" DELETE ") && deletions.incrementAndGet() % 2 == 0) {
        exchange.sendResponseHeaders(503, -1);
        return;
      }
      HttpRequest.Builder request =
          HttpRequest.newBuilder(URI.create(upstream + exchange.getRequestURI()))
              .POST(HttpRequest.BodyPublishers.ofString(body));
      for (String header : List.of("Authorization", "Content-Type", "Accept")) {
        request.header(header, exchange.getRequestHeaders().getFirst(header));
      }
      HttpResponse<byte[]> response =
          client.sendAsync(request.build(), HttpResponse.BodyHandlers.ofByteArray()).join();
      // Otherwise each answer waits 40 ms for an acknowledgement.
      exchange.getResponseHeaders().set("Connection", "close");
      exchange.sendResponseHeaders(response.statusCode(), 0);
      exchange.getResponseBody().write(response.body());
    }
  }
}
