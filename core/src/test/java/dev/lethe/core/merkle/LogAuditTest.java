package dev.lethe.core.merkle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.lethe.core.IntegrityException;
import dev.lethe.core.note.Checkpoint;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LogAuditTest {
  @TempDir Path folder;
  private final MemoryLog log = MemoryLog.of(600);
  private HttpServer server;
  private String url;

  @BeforeEach
  void serve() throws IOException {
    log.writeTo(folder);
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/log/", this::sendGzipped);
    server.createContext("/down/", exchange -> exchange.sendResponseHeaders(503, -1));
    server.start();
    url = "http://localhost:" + server.getAddress().getPort();
  }

  @AfterEach
  void stop() {
    server.stop(0);
  }

  @Test
  void wholeLog_verifiesFromAFolderAndOverHttp() {
    for (String place : List.of(folder.toString(), url + "/log", url + "/log/")) {
      List<String> progress = new ArrayList<>();
      assertThat(LogAudit.verify(place, log.keys(), (done, all) -> progress.add(done + "/" + all)))
          .isEqualTo(log.checkpoint());
      assertThat(progress).containsExactly("0/600", "256/600", "512/600", "600/600");
    }
  }

  @Test
  void truncatedLog_failsNamingTheFile() throws IOException {
    Files.delete(folder.resolve("tile/entries/002.p/88"));
    for (String place : List.of(folder.toString(), url + "/log")) {
      assertThatThrownBy(() -> audit(place))
          .isInstanceOf(IntegrityException.class)
          .hasMessage("tile/entries/002.p/88 is missing from the log");
    }
  }

  @Test
  void responseThatInflatesPastTheLimit_isRefused() throws IOException {
    Files.write(folder.resolve("tile/entries/000"), new byte[Tile.MAX_BYTES + 1]);
    assertThatThrownBy(() -> audit(url + "/log")).hasMessageContaining("is over");
  }

  @Test
  void unreachableLog_isNotCalledAForgedOne() {
    for (String place : List.of(url + "/down", folder.resolve("absent").toString())) {
      assertThatThrownBy(() -> audit(place))
          .hasMessageContaining(place)
          .isNotInstanceOf(IntegrityException.class);
    }
  }

  private Checkpoint audit(String place) {
    return LogAudit.verify(place, log.keys(), (done, total) -> {});
  }

  private void sendGzipped(HttpExchange exchange) throws IOException {
    Path file = folder.resolve(exchange.getRequestURI().getPath().substring("/log/".length()));
    if (!Files.exists(file)) {
      exchange.sendResponseHeaders(404, -1);
      return;
    }
    exchange.getResponseHeaders().set("Content-Encoding", "gzip");
    exchange.sendResponseHeaders(200, 0);
    try (OutputStream out = new GZIPOutputStream(exchange.getResponseBody())) {
      Files.copy(file, out);
    }
  }
}
