package dev.lethe.client;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lethe.core.LetheException;
import dev.lethe.core.command.Subject;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;

/**
 * Encrypts data for any other place under its subject's key, so that their erasure destroys it
 * there too, backups included. The key stays with Lethe: each call goes to its HTTP API.
 *
 * <pre>{@code
 * ContainedCopies copies = new ContainedCopies(URI.create("https://lethe.example.com"), token);
 * bucket.put(name, copies.seal(alice, "transcripts", transcript));
 * byte[] again = copies.open(alice, bucket.get(name));
 * }</pre>
 *
 * <p>Thread-safe.
 */
public final class ContainedCopies {
  /** Longer than the server waits for the job, so that its reason is heard. */
  private static final Duration TIMEOUT = Duration.ofSeconds(90);

  private static final ObjectMapper JSON = new ObjectMapper();

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final String routes;
  private final String token;

  /** The server said no. */
  public static final class Refused extends LetheException {
    private static final long serialVersionUID = 1L;

    private final String code;

    private Refused(String code, String detail) {
      super(detail);
      this.code = code;
    }

    /**
     * Returns the API's stable name for the cause, such as {@code erased} or {@code restricted}.
     */
    public String code() {
      return code;
    }
  }

  /**
   * Connects at the first call.
   *
   * @param token has the role {@code write} to seal, and {@code read} to open
   */
  public ContainedCopies(URI server, String token) {
    this.routes = server.toString().replaceFirst("/*$", "/v1/contained/");
    this.token = token.strip();
    // The JDK's own complaint would quote it.
    if (!this.token.matches("\\p{Graph}+")) {
      throw new LetheException("a token is one word of printable ASCII");
    }
  }

  /**
   * Seals up to 512 KiB. The first call for a subject and a place waits until the place is logged.
   *
   * @param store the place's name, which the subject's certificate will list as shredded
   */
  public byte[] seal(Subject subject, String store, byte[] data) {
    return call("seal", about(subject).put("store", store).put("data", data), "sealed");
  }

  /** Reverses {@link #seal}, unless the subject is restricted or was erased since. */
  public byte[] open(Subject subject, byte[] sealed) {
    return call("open", about(subject).put("sealed", sealed), "data");
  }

  private static ObjectNode about(Subject subject) {
    ObjectNode body = JSON.createObjectNode().put("subject", subject.id());
    return subject.tenant().isEmpty() ? body : body.put("tenant", subject.tenant());
  }

  private byte[] call(String route, ObjectNode body, String field) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(routes + route))
            .header("Authorization", "Bearer " + token)
            .header("Content-Type", "application/json")
            .timeout(TIMEOUT)
            .POST(HttpRequest.BodyPublishers.ofString(body.toString()))
            .build();
    try {
      HttpResponse<byte[]> response = http.send(request, HttpResponse.BodyHandlers.ofByteArray());
      JsonNode answer = JSON.readTree(response.body());
      if (response.statusCode() == 200 && answer.path(field).isTextual()) {
        return answer.get(field).binaryValue();
      }
      throw new Refused(
          answer.path("code").asText("unexpected"),
          answer.path("detail").asText("the server answered " + response.statusCode()));
    } catch (IOException e) {
      // Not chained: the parser's message quotes the answer.
      throw new LetheException(
          "no usable answer from " + request.uri() + " (" + e.getClass().getSimpleName() + ")");
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new LetheException("interrupted", e);
    }
  }
}
