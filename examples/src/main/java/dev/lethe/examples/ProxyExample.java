package dev.lethe.examples;

import com.sun.net.httpserver.HttpServer;
import dev.lethe.client.LetheApi;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Subject;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;

/** Sends notes through {@code lethe proxy --restrict localhost}, to a server of its own. */
final class ProxyExample {
  private ProxyExample() {}

  static void run(URI server, String token) throws IOException, InterruptedException {
    Integer port = Integer.getInteger("proxy.port");
    if (port == null) {
      throw new IllegalArgumentException(
          "name the proxy's port: LETHE_JAVA_OPTS=-Dproxy.port=PORT");
    }
    String alice = Examples.someone();
    Memory values = Memory.ofMetadata("{\"lethe.protect\":[\"Alice Quill\"]}");
    new LetheApi(server, token).send(Command.write(Subject.of(alice), values));

    InetAddress loopback = InetAddress.getLoopbackAddress();
    HttpServer vendor = HttpServer.create(new InetSocketAddress(loopback, 0), 0);
    vendor.createContext("/", exchange -> exchange.sendResponseHeaders(200, -1));
    vendor.start();
    HttpClient http =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(ProxySelector.of(new InetSocketAddress(loopback, port)))
            .build();
    try {
      for (String note :
          List.of("Order 1207 is late", "Ask bo [at] example [dot] com", "Call alice quill")) {
        HttpRequest request =
            HttpRequest.newBuilder(
                    URI.create("http://localhost:" + vendor.getAddress().getPort() + "/"))
                .header("Lethe-Subject", alice)
                .POST(HttpRequest.BodyPublishers.ofString(note))
                .build();
        System.out.println(
            http.send(request, HttpResponse.BodyHandlers.discarding()).statusCode() + " " + note);
      }
    } finally {
      vendor.stop(0);
    }
  }
}
