package dev.lethe.store.adapter;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** A store's HTTP interface: the settings {@code url}, {@code user} and {@code password-file}. */
public final class Endpoint {
  private static final Pattern URL =
      Pattern.compile("https?://([\\w.-]+|\\[[\\p{XDigit}:]+])(:\\d{1,5})?(/[\\w./-]*)?");

  /** Made at the first request, since a client starts a thread. */
  private static final class Shared {
    static final HttpClient CLIENT =
        HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  }

  private final String url;
  private final String user;
  private final Supplier<String> password;

  public Endpoint(Settings settings, String defaultUser) {
    url = settings.required("url", URL).replaceFirst("/+$", "");
    user = settings.optional("user").orElse(defaultUser);
    password = settings.password();
  }

  /** Returns the answer whatever its status. An interrupt ends the wait and the connection. */
  public HttpResponse<String> post(String path, String contentType, String body) {
    byte[] credentials = (user + ":" + password.get()).getBytes(UTF_8);
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(url + path))
            .header("Authorization", "Basic " + Base64.getEncoder().encodeToString(credentials))
            .header("Content-Type", contentType)
            .header("Accept", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(body))
            .build();
    try {
      return Shared.CLIENT.send(request, HttpResponse.BodyHandlers.ofString(UTF_8));
    } catch (IOException e) {
      throw new AdapterException(
          "no answer from " + url + " (" + e.getClass().getSimpleName() + ")");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new AdapterException("interrupted");
    }
  }
}
