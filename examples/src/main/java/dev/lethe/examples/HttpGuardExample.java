package dev.lethe.examples;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.UUID;

/** The check that an agent in any language makes. It uses none of Lethe's classes. */
final class HttpGuardExample {
  private HttpGuardExample() {}

  static void run(URI server, String token) throws IOException, InterruptedException {
    String call =
        """
        {"session":"%s","tool":"search","readOnly":true,"arguments":{"query":"weather"}}"""
            .formatted(UUID.randomUUID());
    HttpRequest check =
        HttpRequest.newBuilder(server.resolve("/v1/guard/check"))
            .header("Authorization", "Bearer " + token)
            .POST(HttpRequest.BodyPublishers.ofString(call))
            .build();
    HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    for (int attempt = 1; attempt <= 4; attempt++) {
      System.out.println(http.send(check, HttpResponse.BodyHandlers.ofString()).body());
    }
  }
}
