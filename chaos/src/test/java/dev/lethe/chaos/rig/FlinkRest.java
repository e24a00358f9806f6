package dev.lethe.chaos.rig;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lethe.embedded.Loopback;
import dev.lethe.store.Pause;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/** The calls to Flink's REST API that an operator would make. */
public final class FlinkRest {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int SAVEPOINT_TRIES = 5;

  private final HttpClient http =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final int port;

  FlinkRest(int port) {
    this.port = port;
  }

  /** Submits the job's jar and returns the job's id. Without {@code state}, it starts afresh. */
  public String submit(int parallelism, Optional<Path> state) throws IOException {
    Map<String, Object> request = new HashMap<>(Map.of("parallelism", parallelism));
    state.ifPresent(path -> request.put("savepointPath", path.toUri().toString()));
    return call("POST", "/jars/job.jar/run", request).path("jobid").asText();
  }

  public void cancel(String job) throws Exception {
    call("PATCH", "/jobs/" + job + "?mode=cancel", Map.of());
    Wait.until("the job to be cancelled", () -> state(job).equals("CANCELED"));
  }

  /** Takes a savepoint, and with {@code stop} ends the job there. A restart may spoil a try. */
  public Path savepoint(String job, Path dir, boolean stop) throws Exception {
    for (int tries = 1; ; tries++) {
      try {
        return trySavepoint(job, dir, stop);
      } catch (IOException e) {
        if (tries == SAVEPOINT_TRIES) {
          throw e;
        }
        Pause.sleep(Duration.ofSeconds(2));
      }
    }
  }

  private Path trySavepoint(String job, Path dir, boolean stop) throws Exception {
    String base = "/jobs/" + job;
    JsonNode started =
        stop
            ? call("POST", base + "/stop", Map.of("targetDirectory", dir.toUri()))
            : call("POST", base + "/savepoints", Map.of("target-directory", dir.toUri()));
    String status = base + "/savepoints/" + started.path("request-id").asText();
    Wait.until("a savepoint", () -> get(status).hasNonNull("operation"));
    JsonNode outcome = get(status).path("operation");
    if (!outcome.hasNonNull("location")) {
      throw new IOException("the savepoint failed: " + outcome.at("/failure-cause/stack-trace"));
    }
    return Path.of(URI.create(outcome.path("location").asText()));
  }

  public String state(String job) throws IOException {
    return get("/jobs/" + job + "/status").path("status").asText();
  }

  /** Returns the innermost cause of the job's latest failure, or nothing if it has had none. */
  public String lastFailure(String job) throws IOException {
    return get("/jobs/" + job + "/exceptions")
        .at("/exceptionHistory/entries/0/stacktrace")
        .asText()
        .lines()
        .filter(line -> !line.startsWith("\t"))
        .reduce((outer, inner) -> inner)
        .orElse("");
  }

  public long checkpoints(String job, String outcome) throws IOException {
    return get("/jobs/" + job + "/checkpoints").path("counts").path(outcome).asLong();
  }

  /** Returns a gauge of the Monitor operator, or NaN while Flink has no value for it. */
  public double gauge(String job, String name) throws IOException {
    return get(vertex(job, "Monitor") + "/metrics?get=0.Monitor." + name)
        .at("/0/value")
        .asDouble(Double.NaN);
  }

  String hostOf(String job, String vertex) throws IOException {
    return get(vertex(job, vertex)).at("/subtasks/0/taskmanager-id").asText();
  }

  int countTaskManagers() {
    try {
      return get("/overview").path("taskmanagers").asInt();
    } catch (IOException notUpYet) {
      return 0;
    }
  }

  int port() {
    return port;
  }

  private String vertex(String job, String name) throws IOException {
    for (JsonNode vertex : get("/jobs/" + job).path("vertices")) {
      if (vertex.path("name").asText().contains(name)) {
        return "/jobs/" + job + "/vertices/" + vertex.path("id").asText();
      }
    }
    throw new IOException("the job has no vertex named " + name);
  }

  public JsonNode get(String path) throws IOException {
    return send(request(path), path);
  }

  private JsonNode call(String method, String path, Map<String, ?> body) throws IOException {
    byte[] json = JSON.writeValueAsBytes(body);
    return send(request(path).method(method, HttpRequest.BodyPublishers.ofByteArray(json)), path);
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create("http://" + Loopback.HOST + ":" + port + path))
        .timeout(Duration.ofMinutes(1));
  }

  private JsonNode send(HttpRequest.Builder request, String path) throws IOException {
    try {
      HttpResponse<String> response =
          http.send(request.build(), HttpResponse.BodyHandlers.ofString());
      if (response.statusCode() >= 300) {
        throw new IOException("Flink answered " + path + " with " + response.body());
      }
      return JSON.readTree(response.body());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException("interrupted", e);
    }
  }
}
