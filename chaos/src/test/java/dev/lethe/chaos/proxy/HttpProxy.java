package dev.lethe.chaos.proxy;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.embedded.Loopback;
import dev.lethe.store.Pause;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.time.Duration;
import java.util.Random;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/** Stands before S3 or KMS. It changes no byte of a request, so signatures stay good. */
public final class HttpProxy extends Proxy {
  private static final Pattern REQUEST_LINE = Pattern.compile("(GET|PUT|POST|HEAD|DELETE) /");
  private static final Duration DELAY = Duration.ofMillis(800);
  private static final int PASS_ONE_IN = 5;

  /** How the service behaves. */
  public enum Health {
    WELL,
    DOWN,
    SLOW,
    THROTTLING
  }

  /** What a service answers when it throttles. */
  public record Throttle(String status, String contentType, String body) {
    public static final Throttle S3 =
        new Throttle("503 Slow Down", "application/xml", "<Error><Code>SlowDown</Code></Error>");
    public static final Throttle KMS =
        new Throttle(
            "400 Bad Request",
            "application/x-amz-json-1.1",
            "{\"__type\":\"ThrottlingException\"}");

    byte[] bytes() {
      return "HTTP/1.1 %s\r\nContent-Type: %s\r\nContent-Length: %d\r\nConnection: close\r\n\r\n%s"
          .formatted(status, contentType, body.length(), body)
          .getBytes(UTF_8);
    }
  }

  private record Onset(Health health, String trigger, Duration notice) {}

  private final Throttle throttle;
  private final Consumer<String> observer;
  private final Random random;
  private final AtomicReference<Onset> onset = new AtomicReference<>();
  private volatile Health health = Health.WELL;

  /**
   * Starts a proxy.
   *
   * @param observer sees each request as far as it has come, again whenever it grows
   */
  public HttpProxy(Throttle throttle, long seed, Consumer<String> observer) throws IOException {
    this.throttle = throttle;
    this.observer = observer;
    random = new Random(seed);
    listen();
  }

  public String endpoint() {
    return "http://" + Loopback.HOST + ":" + port();
  }

  /**
   * Falls ill at the next request whose head contains {@code trigger}, after holding it for {@code
   * notice}.
   */
  public void sicken(Health illness, String trigger, Duration notice) {
    onset.set(new Onset(illness, trigger, notice));
  }

  public void heal() {
    onset.set(null);
    health = Health.WELL;
  }

  @Override
  void forwardRequests(Socket client, Socket upstream) throws IOException {
    byte[] buffer = new byte[64 * 1024];
    String request = "";
    for (int length; (length = client.getInputStream().read(buffer)) > 0; ) {
      String piece = new String(buffer, 0, length, ISO_8859_1);
      // The SDK does not pipeline, so a request always starts a piece.
      boolean starts = REQUEST_LINE.matcher(piece).lookingAt();
      request = starts ? piece : request + piece;
      observer.accept(request);
      if (starts && !admit(piece, client)) {
        return;
      }
      upstream.getOutputStream().write(buffer, 0, length);
    }
  }

  private boolean admit(String head, Socket client) throws IOException {
    Onset due = onset.get();
    if (due != null && head.contains(due.trigger()) && onset.compareAndSet(due, null)) {
      Pause.sleep(due.notice());
      health = due.health();
    }
    Health now = health;
    if (now == Health.WELL || (now == Health.THROTTLING && random.nextInt(PASS_ONE_IN) == 0)) {
      return true;
    }
    countInjection();
    if (now == Health.SLOW) {
      Pause.sleep(DELAY);
    } else if (now == Health.THROTTLING) {
      client.getOutputStream().write(throttle.bytes());
      // Closing with the request unread would reset the connection, and lose the answer.
      client.shutdownOutput();
      client.getInputStream().transferTo(OutputStream.nullOutputStream());
    }
    return now == Health.SLOW;
  }
}
