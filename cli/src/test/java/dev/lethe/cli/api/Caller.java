package dev.lethe.cli.api;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.type.TypeReference;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.lethe.client.Refused;
import io.modelcontextprotocol.json.schema.JsonSchemaValidator;
import io.modelcontextprotocol.json.schema.jackson2.DefaultJsonSchemaValidator;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Calls a server with one token, and holds every JSON answer to {@code openapi.json}. */
public record Caller(URI server, String token) {
  static final ObjectMapper JSON = new ObjectMapper();
  static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  static final JsonNode SPEC = spec();
  private static final JsonSchemaValidator VALIDATOR = new DefaultJsonSchemaValidator();

  record Reply(HttpResponse<String> http, JsonNode json) {
    int status() {
      return http.statusCode();
    }

    JsonNode is(int status) {
      assertThat(status()).as("%s: %s", http, http.body()).isEqualTo(status);
      return json;
    }

    JsonNode ok() {
      return is(200);
    }

    void isProblem(int status, String code) {
      assertThat(is(status).path("code").asText()).isEqualTo(code);
    }
  }

  Caller at(URI other) {
    return new Caller(other, token);
  }

  Reply get(String path) {
    return send(request(path).GET());
  }

  /** Posts JSON that is written with single quotes. */
  Reply post(String path, String json) {
    return send(request(path).POST(HttpRequest.BodyPublishers.ofString(json.replace('\'', '"'))));
  }

  public JsonNode commands(String json) {
    return post("/v1/commands", json).ok();
  }

  /** Returns a write for {@link #commands}. */
  static String write(String subject, String id, String more) {
    return "{'type':'write','subject':'%s','id':'%s',%s}".formatted(subject, id, more);
  }

  /** Searches for the vector [1,0]. */
  Reply search(String subject, String more) {
    return post("/v1/search", "{'subject':'%s','embedding':[1,0]%s}".formatted(subject, more));
  }

  List<String> hits(String subject, String more) {
    return column(search(subject, more).ok().get("hits"), "id");
  }

  long erase(String subject) {
    return commands("{'type':'erase','subject':'" + subject + "'}")
        .get(0)
        .get("certificate")
        .asLong();
  }

  HttpRequest.Builder request(String path) {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(server + path))
            .header("Content-Type", "application/json")
            .header("Accept", "application/json, text/event-stream");
    return token == null ? request : request.header("Authorization", "Bearer " + token);
  }

  Reply send(HttpRequest.Builder request) {
    HttpResponse<String> http =
        HTTP.sendAsync(request.build(), HttpResponse.BodyHandlers.ofString()).join();
    String type = http.headers().firstValue("Content-Type").orElse("");
    if (http.request().method().equals("HEAD")) {
      return new Reply(http, null);
    } else if (http.statusCode() >= 400) {
      assertThat(type).as("%s: %s", http, http.body()).isEqualTo("application/problem+json");
      check(SPEC.at("/components/schemas/Problem"), http.body());
    } else if (type.startsWith("application/json")) {
      String path = http.uri().getPath().replaceAll("/\\d+$", "/{index}");
      String method = http.request().method().toLowerCase(Locale.ROOT);
      check(
          SPEC.get("paths")
              .get(path)
              .get(method)
              .at("/responses/200/content/application~1json/schema"),
          http.body());
    }
    return new Reply(http, type.contains("json") ? parse(http.body()) : null);
  }

  /** Opens the stream, and returns once it is ready. */
  Events events() {
    return new Events(
        HTTP.sendAsync(request("/v1/events").build(), HttpResponse.BodyHandlers.ofLines()).join());
  }

  static final class Events implements AutoCloseable {
    final HttpResponse<Stream<String>> http;
    final Iterator<String> lines;

    Events(HttpResponse<Stream<String>> http) {
      this.http = http;
      this.lines = http.body().iterator();
      lines.next();
    }

    /** Returns the stages, as {@code 7 anchored}, up to this erasure's final one. */
    List<String> untilFinal(long erasure) {
      List<String> stages = new ArrayList<>();
      while (!stages.contains(erasure + " final")) {
        if (lines.next().equals("event: erasure")) {
          JsonNode data = parse(lines.next().substring("data: ".length()));
          check(SPEC.at("/components/schemas/Erasure"), data.toString());
          stages.add(data.get("erasure") + " " + data.get("stage").asText());
        }
      }
      return stages;
    }

    @Override
    public void close() {
      http.body().close();
    }
  }

  /** Checks that the Java client reports a refusal with this code. */
  public static void isRefused(String code, ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(Refused.class, e -> assertThat(e.code()).isEqualTo(code));
  }

  static List<String> column(JsonNode array, String field) {
    return array.valueStream().map(item -> item.path(field).asText()).toList();
  }

  static JsonNode parse(String json) {
    try {
      return JSON.readTree(json);
    } catch (IOException e) {
      throw new AssertionError("not JSON: " + json, e);
    }
  }

  private static void check(JsonNode schema, String body) {
    assertThat(schema.isObject()).isTrue();
    ObjectNode whole = schema.<ObjectNode>deepCopy().set("components", SPEC.get("components"));
    var verdict =
        VALIDATOR.validate(
            JSON.convertValue(whole, new TypeReference<Map<String, Object>>() {}), parse(body));
    assertThat(verdict.valid()).as("%s: %s", verdict.errorMessage(), body).isTrue();
  }

  private static JsonNode spec() {
    try {
      return JSON.readTree(Caller.class.getResourceAsStream("/dev/lethe/console/openapi.json"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
