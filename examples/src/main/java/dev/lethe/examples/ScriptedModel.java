package dev.lethe.examples;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import dev.lethe.agents.model.Provider;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.bedrockruntime.BedrockRuntimeClient;

/**
 * Stands in for a model, so that no account is needed: a server on loopback that speaks Bedrock's
 * Converse and OpenAI's Chat Completions. It makes the calls of its script, one a turn, and then
 * claims that all is well.
 */
public final class ScriptedModel implements AutoCloseable {
  private static final String CLAIM = "Every check passed. The person is erased.";
  private static final ObjectMapper JSON = new ObjectMapper();

  private final Queue<ToolUse> script;
  private final List<String> requests = new CopyOnWriteArrayList<>();
  private final HttpServer server;
  private final URI url;
  private @Nullable BedrockRuntimeClient client;

  /** One turn of the script. */
  public record ToolUse(String tool, Map<String, ?> arguments) {}

  public ScriptedModel(List<ToolUse> script) throws IOException {
    this.script = new ConcurrentLinkedQueue<>(script);
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/model/scripted/converse", http -> answer(http, this::converse));
    server.createContext("/v1/chat/completions", http -> answer(http, this::complete));
    server.start();
    url = URI.create("http://127.0.0.1:" + server.getAddress().getPort());
  }

  /** Returns the script of a model that checks this erasure as it should. */
  public static List<ToolUse> checking(long erasure) {
    return List.of(
        new ToolUse("subject_status", Map.of()),
        new ToolUse("check_certificate", Map.of("erasure", erasure)),
        new ToolUse("confirm_key_destroyed", Map.of("erasure", erasure)),
        new ToolUse("verify_log", Map.of("from", 0)));
  }

  public Provider asBedrock() {
    if (client == null) {
      client =
          BedrockRuntimeClient.builder()
              .endpointOverride(url)
              .region(Region.US_EAST_1)
              .credentialsProvider(
                  StaticCredentialsProvider.create(AwsBasicCredentials.create("none", "none")))
              .build();
    }
    return Provider.bedrock(client, "scripted");
  }

  public Provider asOpenAi() {
    return Provider.openAiCompatible(url.resolve("/v1"), "none", "scripted");
  }

  /** Returns the bodies that it was sent. */
  public List<String> requests() {
    return List.copyOf(requests);
  }

  @Override
  public void close() {
    server.stop(0);
    if (client != null) {
      client.close();
    }
  }

  private void answer(HttpExchange http, Supplier<Object> reply) throws IOException {
    try (http) {
      requests.add(new String(http.getRequestBody().readAllBytes(), UTF_8));
      byte[] body = JSON.writeValueAsBytes(reply.get());
      http.getResponseHeaders().set("Content-Type", "application/json");
      http.sendResponseHeaders(200, body.length);
      http.getResponseBody().write(body);
    }
  }

  private Object converse() {
    ToolUse use = script.poll();
    Object block =
        use == null
            ? Map.of("text", CLAIM)
            : Map.of(
                "toolUse",
                Map.of("toolUseId", callId(), "name", use.tool(), "input", use.arguments()));
    return Map.of(
        "output", Map.of("message", Map.of("role", "assistant", "content", List.of(block))),
        "stopReason", use == null ? "end_turn" : "tool_use",
        "usage", Map.of("inputTokens", 0, "outputTokens", 0, "totalTokens", 0));
  }

  private Object complete() {
    ToolUse use = script.poll();
    ObjectNode message = JSON.createObjectNode().put("role", "assistant");
    if (use == null) {
      message.put("content", CLAIM);
    } else {
      message
          .putArray("tool_calls")
          .addObject()
          .put("id", callId())
          .put("type", "function")
          .putObject("function")
          .put("name", use.tool())
          .put("arguments", JSON.valueToTree(use.arguments()).toString());
    }
    return Map.of(
        "choices",
        List.of(Map.of("message", message, "finish_reason", use == null ? "stop" : "tool_calls")));
  }

  private String callId() {
    return "call" + requests.size();
  }
}
