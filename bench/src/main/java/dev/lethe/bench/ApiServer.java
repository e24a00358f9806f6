package dev.lethe.bench;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lethe.cli.stack.Consoles;
import dev.lethe.client.LetheApi;
import dev.lethe.console.Console;
import dev.lethe.console.access.Token;
import dev.lethe.console.access.TokenFile;
import dev.lethe.console.access.TokenRole;
import dev.lethe.core.command.Subject;
import dev.lethe.jobs.LetheOptions;
import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** A site's HTTP server with no rate limit, and a client for it that keeps its connections. */
final class ApiServer implements AutoCloseable {
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Console console;
  private final String token;

  ApiServer(Lab lab, Site site, String cacheSize) throws IOException {
    System.setProperty("http.maxConnections", "64");
    Path tokens = lab.dir.resolve(lab.freshName() + ".tokens");
    token = new TokenFile(tokens).create(new Token("bench", Set.of(TokenRole.values()), null));
    Map<String, String> options = new HashMap<>(site.options);
    options.put(LetheOptions.API_TOKENS.key(), tokens.toString());
    options.put(LetheOptions.API_PORT.key(), "0");
    options.put(LetheOptions.API_RATE.key(), "1000000");
    options.put(LetheOptions.API_CACHE.key(), cacheSize);
    console = Consoles.start(options);
  }

  static byte[] search(Subject subject, float[] query) throws IOException {
    return JSON.writeValueAsBytes(Map.of("subject", subject.id(), "embedding", query, "k", 10));
  }

  LetheApi client() {
    return new LetheApi(console.url(), token);
  }

  /** Returns the answer. Any status but 200 throws. */
  JsonNode post(String path, byte[] body) throws IOException {
    return JSON.readTree(send(path, body));
  }

  /** Gets, or posts a body, and returns the answer unparsed with a character for each byte. */
  String text(String path, byte... body) throws IOException {
    return new String(send(path, body), StandardCharsets.ISO_8859_1);
  }

  private byte[] send(String path, byte[] body) throws IOException {
    HttpURLConnection http =
        (HttpURLConnection) console.url().resolve(path).toURL().openConnection();
    http.setRequestProperty("Authorization", "Bearer " + token);
    http.setRequestProperty("Accept", "application/json, text/event-stream");
    if (body.length > 0) {
      http.setRequestProperty("Content-Type", "application/json");
      http.setDoOutput(true);
      http.getOutputStream().write(body);
    }
    try (InputStream in = http.getInputStream()) {
      return in.readAllBytes();
    }
  }

  @Override
  public void close() {
    console.close();
  }
}
