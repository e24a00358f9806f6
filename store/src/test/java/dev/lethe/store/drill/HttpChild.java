package dev.lethe.store.drill;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.embedded.Loopback;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Base64;
import java.util.List;
import java.util.Map;

/** A program from PATH that serves HTTP on loopback. Stopping it kills it. */
abstract class HttpChild implements OtherStore {
  static final String PASSWORD = "for-tests-only";
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  final Path folder;
  final int port;
  private final String user;
  private final List<String> command;
  private Process process;

  HttpChild(Path folder, String user, String... command) throws IOException {
    this.folder = Files.createDirectories(folder).toAbsolutePath();
    this.user = user;
    this.command = List.of(command);
    port = Loopback.freePort(0);
    Files.writeString(folder.resolve("password"), PASSWORD + "\n");
  }

  /** Throws unless the server is ready. */
  abstract void probe();

  @Override
  public Map<String, String> connection() {
    return Map.of(
        "url", url(), "user", user, "password-file", folder.resolve("password").toString());
  }

  @Override
  public void stop() {
    Programs.kill(process);
  }

  @Override
  public void restart() {
    process =
        Programs.serve(new ProcessBuilder(command), folder.resolve("console.log"), this::probe);
  }

  /** Returns the body of a good answer, and throws on any other. */
  String post(String path, String password, String body) {
    String credentials =
        Base64.getEncoder().encodeToString((user + ":" + password).getBytes(UTF_8));
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(url() + path))
            .header("Authorization", "Basic " + credentials)
            .header("Content-Type", "application/json")
            .timeout(Duration.ofMinutes(1))
            .POST(HttpRequest.BodyPublishers.ofString(body))
            .build();
    HttpResponse<String> response =
        HTTP.sendAsync(request, HttpResponse.BodyHandlers.ofString(UTF_8)).join();
    if (response.statusCode() >= 300) {
      throw new IllegalStateException(response.body());
    }
    return response.body();
  }

  private String url() {
    return "http://" + Loopback.HOST + ":" + port;
  }
}
