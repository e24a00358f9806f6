package dev.lethe.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lethe.core.LetheException;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.CommandWriter;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Result;
import dev.lethe.core.command.Subject;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Lethe's HTTP API, for a program that has a token and no access to Kafka.
 *
 * <p>A call throws {@link Refused} if the server says no, and another {@link LetheException} if no
 * answer comes. Thread-safe.
 */
public final class LetheApi {
  /** Longer than the server waits for the job, so that its reason is heard. */
  private static final Duration TIMEOUT = Duration.ofSeconds(90);

  /** Well within what the server takes in one body. */
  private static final int BATCH_COMMANDS = 5000;

  private static final int BATCH_BYTES = 16 << 20;
  private static final ObjectMapper JSON = new ObjectMapper();

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final String routes;
  private final String token;

  /** Connects at the first call. */
  public LetheApi(URI server, String token) {
    this.routes = server.toString().replaceFirst("/*$", "/v1/");
    this.token = token.strip();
    // The JDK's own complaint would quote it.
    if (!this.token.matches("\\p{Graph}+")) {
      throw new LetheException("a token is one word of printable ASCII");
    }
  }

  /** Returns the start of a request's body. */
  public static ObjectNode about(Subject subject) {
    ObjectNode body = JSON.createObjectNode().put("subject", subject.id());
    return subject.tenant().isEmpty() ? body : body.put("tenant", subject.tenant());
  }

  /** Stores a memory about the person in {@link SubjectScope scope}, and refuses it outside one. */
  public Result remember(Memory memory) {
    return send(SubjectScope.require().write(memory));
  }

  /** Sends a command and waits for its result. One that is refused or rejected throws. */
  public Result send(Command command) {
    return sendAll(List.of(command)).get(0);
  }

  /**
   * Sends commands in as few requests as they fit, and waits for their results. If one is refused
   * or rejected this throws, though others may have applied.
   */
  public List<Result> sendAll(List<? extends Command> commands) {
    List<Result> results = new ArrayList<>();
    ByteArrayOutputStream lines = new ByteArrayOutputStream();
    for (int count = 1; count <= commands.size(); count++) {
      lines.writeBytes(CommandWriter.toJson(commands.get(count - 1)));
      lines.write('\n');
      if (count == commands.size() || count % BATCH_COMMANDS == 0 || lines.size() > BATCH_BYTES) {
        post("commands", lines.toByteArray()).forEach(answer -> results.add(result(answer)));
        lines.reset();
        if (results.size() != count) {
          throw new LetheException("the server did not answer each command once");
        }
      }
    }
    return results;
  }

  /**
   * Calls any route that takes JSON.
   *
   * @param route what follows {@code /v1/}
   */
  public JsonNode post(String route, ObjectNode body) {
    try {
      // As bytes, since a string would turn half a surrogate pair into "?".
      return post(route, JSON.writeValueAsBytes(body));
    } catch (JsonProcessingException e) {
      throw new LetheException("the request cannot be written as JSON");
    }
  }

  private JsonNode post(String route, byte[] body) {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(routes + route))
            .header("Authorization", "Bearer " + token)
            .header("Content-Type", "application/json")
            .timeout(TIMEOUT)
            .POST(HttpRequest.BodyPublishers.ofByteArray(body))
            .build();
    try {
      HttpResponse<byte[]> response = http.send(request, HttpResponse.BodyHandlers.ofByteArray());
      JsonNode answer = JSON.readTree(response.body());
      if (response.statusCode() == 200 && answer.isContainerNode()) {
        return answer;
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

  private static Result result(JsonNode answer) {
    if (answer.has("code")) {
      throw new Refused(answer.get("code").asText(), answer.path("reason").asText());
    }
    return Result.parse(answer.toString().getBytes(UTF_8));
  }
}
