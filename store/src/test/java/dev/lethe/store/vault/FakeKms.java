package dev.lethe.store.vault;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import software.amazon.awssdk.services.kms.KmsClient;

/**
 * AWS KMS as its API reference describes it, on loopback, for the real SDK to talk to.
 *
 * <p>Its time stands still until {@link #advance}. It checks no credentials or policies, but notes
 * who called, and lets anyone assume any role.
 */
public final class FakeKms implements AutoCloseable {
  public static final String REGION = "us-east-1";
  private static final ObjectMapper JSON = new ObjectMapper();

  private final HttpServer server;
  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final Map<String, String> failures = new HashMap<>();
  private final Map<String, Set<String>> callers = new HashMap<>();
  private volatile Instant now = Instant.now();
  final FakeKmsAccount account = new FakeKmsAccount(clock());

  public FakeKms() {
    try {
      server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    server.createContext("/", this::serve);
    // A client that is interrupted in mid-request must not hold up the others.
    server.setExecutor(threads);
    server.start();
  }

  public URI endpoint() {
    return URI.create("http://127.0.0.1:" + server.getAddress().getPort());
  }

  /** Opens a vault that talks to this fake and shares its clock. */
  public KmsVault vault(String deployment, boolean importMaterial) {
    return new KmsVault(
        new KmsVault.Settings(deployment, REGION, endpoint(), 7, importMaterial), clock(), null);
  }

  /** Returns a client for what an administrator might do, such as cancelling a deletion. */
  public KmsClient client() {
    return KmsClients.connect(REGION, endpoint(), null);
  }

  public Clock clock() {
    return new Clock() {
      @Override
      public Instant instant() {
        return now;
      }

      @Override
      public ZoneId getZone() {
        return ZoneOffset.UTC;
      }

      @Override
      public Clock withZone(ZoneId zone) {
        throw new UnsupportedOperationException();
      }
    };
  }

  public synchronized void advance(Duration time) {
    now = now.plus(time);
  }

  /** Answers with the error code for an operation, for a key's id, or for everything ("*"). */
  public synchronized void fail(String what, String errorCode) {
    failures.put(what, errorCode);
  }

  /** Returns the operations called with an access key. An assumed role's key is the role's name. */
  public synchronized Set<String> calledBy(String accessKey) {
    return Set.copyOf(callers.getOrDefault(accessKey, Set.of()));
  }

  public synchronized void heal() {
    failures.clear();
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdown();
  }

  private void serve(HttpExchange exchange) throws IOException {
    byte[] request = exchange.getRequestBody().readAllBytes();
    if (exchange.getRequestHeaders().containsKey("X-Amz-Target")) {
      answer(exchange, JSON.readTree(request));
    } else {
      assumeRole(exchange, new String(request, UTF_8));
    }
  }

  private static void assumeRole(HttpExchange exchange, String form) throws IOException {
    String answer =
        """
        <AssumeRoleResponse><AssumeRoleResult><Credentials>
        <AccessKeyId>%s</AccessKeyId><SecretAccessKey>test</SecretAccessKey>
        <SessionToken>test</SessionToken><Expiration>%s</Expiration>
        </Credentials></AssumeRoleResult></AssumeRoleResponse>"""
            .formatted(
                form.replaceFirst(".*role%2F([^&]+).*", "$1"), Instant.now().plusSeconds(3600));
    send(exchange, 200, answer.getBytes(UTF_8));
  }

  private synchronized void answer(HttpExchange exchange, JsonNode request) throws IOException {
    String operation =
        exchange.getRequestHeaders().getFirst("X-Amz-Target").replace("TrentService.", "");
    String caller =
        exchange
            .getRequestHeaders()
            .getFirst("Authorization")
            .replaceFirst(".*Credential=([^/]+).*", "$1");
    callers.computeIfAbsent(caller, key -> new HashSet<>()).add(operation);
    int status = 200;
    Object answer;
    try {
      for (String what : new String[] {"*", operation, request.path("KeyId").asText()}) {
        if (failures.containsKey(what)) {
          throw new FakeKmsAccount.Refusal(failures.get(what));
        }
      }
      answer = account.answer(operation, request);
    } catch (FakeKmsAccount.Refusal refusal) {
      status = 400;
      answer = Map.of("__type", refusal.getMessage(), "message", refusal.getMessage());
    } catch (GeneralSecurityException e) {
      status = 400;
      answer = Map.of("__type", "InvalidCiphertextException");
    }
    exchange.getResponseHeaders().set("Content-Type", "application/x-amz-json-1.1");
    send(exchange, status, JSON.writeValueAsBytes(answer));
  }

  private static void send(HttpExchange exchange, int status, byte[] body) throws IOException {
    // On a kept connection, this server's separate header and body packets cost 40 ms a call.
    exchange.getResponseHeaders().set("Connection", "close");
    exchange.sendResponseHeaders(status, body.length);
    try (exchange) {
      exchange.getResponseBody().write(body);
    }
  }
}
