package dev.lethe.console.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.console.access.StorePool;
import dev.lethe.console.request.Problem;
import dev.lethe.core.LetheException;
import dev.lethe.core.command.Json;
import dev.lethe.store.Pause;
import dev.lethe.store.Progress;
import dev.lethe.store.finality.Erasures;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The live stream. Each reader follows the committed log on its request's thread, so it hears of
 * erasures from any server or producer, and a slow one delays nobody else.
 */
public final class EventRoutes implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(EventRoutes.class);
  private static final int MAX_STREAMS = 64;
  private static final int MAX_STREAMS_PER_TOKEN = 16;
  private static final Duration POLL = Duration.ofMillis(200);

  /** A write is the only way to notice that the reader has gone. */
  private static final int POLLS_PER_HEARTBEAT = 10;

  private final StorePool stores;
  private final List<String> readers = new ArrayList<>();
  private volatile boolean closed;

  public EventRoutes(StorePool stores) {
    this.stores = stores;
  }

  public List<Route> routes() {
    return List.of(Route.get("/v1/events", Route.OVERSEERS, this::follow));
  }

  @Override
  public void close() {
    closed = true;
  }

  private void follow(Exchange exchange) {
    String reader = exchange.token().name();
    long anchored = stores.get(store -> store.db().get(Progress.ANCHORED::read));
    join(reader);
    try {
      exchange.http().contentType("text/event-stream").header("X-Accel-Buffering", "no");
      stream(exchange, new StageFeed(exchange.token(), anchored), anchored);
    } catch (IOException | LetheException e) {
      // The status has been sent. The reader learns the cause when it connects again.
      LOG.debug("A stream of events ended with {}", e.getClass());
    } finally {
      leave(reader);
    }
  }

  private void stream(Exchange exchange, StageFeed feed, long startSize) throws IOException {
    OutputStream out = exchange.http().res().getOutputStream();
    send(out, "ready", json -> json.writeNumberField("size", startSize));
    long size = startSize;
    for (long polls = 0; !closed; polls++) {
      out.flush();
      if (feed.isCaughtUp()) {
        Pause.sleep(POLL);
      }
      exchange.token().requireAny(Route.OVERSEERS);
      for (Erasures.Status stage : stores.get(feed::next)) {
        send(out, "erasure", json -> ErasureRoutes.write(json, stage));
      }
      if (feed.anchored() > size) {
        size = feed.anchored();
        send(out, "checkpoint", json -> json.writeNumberField("size", feed.anchored()));
      } else if (polls % POLLS_PER_HEARTBEAT == 0) {
        out.write(":\n\n".getBytes(UTF_8));
      }
    }
  }

  private static void send(OutputStream out, String event, Json.Fields data) throws IOException {
    out.write(
        ("event: " + event + "\ndata: " + new String(Json.object(data), UTF_8) + "\n\n")
            .getBytes(UTF_8));
  }

  private synchronized void join(String reader) {
    if (readers.size() == MAX_STREAMS
        || Collections.frequency(readers, reader) == MAX_STREAMS_PER_TOKEN) {
      throw new Problem(429, "too-many-streams", "too many streams of events are open");
    }
    readers.add(reader);
  }

  private synchronized void leave(String reader) {
    readers.remove(reader);
  }
}
