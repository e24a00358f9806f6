package dev.lethe.console.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lethe.console.request.Problem;
import dev.lethe.core.IntegrityException;
import dev.lethe.core.command.Json;
import dev.lethe.core.merkle.TileId;
import dev.lethe.core.merkle.TiledLog;
import dev.lethe.store.Backends;
import dev.lethe.store.anchor.Anchor;
import dev.lethe.store.anchor.AnchoredLog;
import dev.lethe.store.objects.ObjectStore;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The public log and views of it. They come from the bucket, and work without the database. */
public final class LogRoutes implements AutoCloseable {
  private final Backends backends;
  private final ObjectStore bucket;
  private final AnchoredLog log;

  /** A tile never changes, so any anchor that covers it will do. */
  private volatile @Nullable Anchor lastSeen;

  public LogRoutes(Backends backends) {
    this.backends = backends;
    this.bucket = backends.anchorStore();
    this.log = new AnchoredLog(bucket, backends.policy().origin(), backends.verifierKeys());
  }

  public List<Route> routes() {
    return List.of(
        Route.get("/log/checkpoint", Route.PUBLIC, this::checkpoint),
        Route.get("/log/tile/<tile>", Route.PUBLIC, this::tile),
        Route.get("/v1/log", Route.OVERSEERS, this::head),
        Route.get("/v1/log/entries", Route.OVERSEERS, this::entries),
        Route.get("/v1/log/inclusion", Route.OVERSEERS, this::inclusion),
        Route.get("/v1/log/consistency", Route.OVERSEERS, this::consistency));
  }

  @Override
  public void close() {
    bucket.close();
  }

  private void checkpoint(Exchange exchange) {
    exchange.http().header("Access-Control-Allow-Origin", "*");
    exchange.answer("text/plain; charset=utf-8", covering(0).note().getBytes(UTF_8));
  }

  private void tile(Exchange exchange) {
    TileId id;
    try {
      id = TileId.parse("tile/" + exchange.http().pathParam("tile"));
    } catch (IntegrityException e) {
      throw Problem.notFound("that is not the path of a tile");
    }
    Anchor anchor = lastSeen;
    if (anchor == null || !id.isWithin(anchor.checkpoint().size())) {
      anchor = covering(0);
    }
    if (!id.isWithin(anchor.checkpoint().size())) {
      throw Problem.notFound("the log has no such tile yet");
    }
    byte[] bytes = log.read(anchor).tileBytes(id);
    exchange
        .http()
        .header("Access-Control-Allow-Origin", "*")
        .header("Cache-Control", "max-age=31536000, immutable");
    exchange.answer("application/octet-stream", bytes);
  }

  private void head(Exchange exchange) {
    Anchor anchor = covering(0);
    exchange.answer(
        out -> {
          out.writeStringField("origin", anchor.checkpoint().origin());
          out.writeBinaryField("root", anchor.checkpoint().root());
          writeSigned(out, anchor);
          Json.writeStrings(out, "keys", backends.verifierKeys().stream());
        });
  }

  private void entries(Exchange exchange) {
    int limit = exchange.limit();
    Anchor anchor = covering(0);
    long size = anchor.checkpoint().size();
    long from = Math.min(size, exchange.position("from", Math.max(0, size - limit)));
    List<Map.Entry<Long, byte[]>> entries = new ArrayList<>();
    log.read(anchor)
        .forEach(
            from, Math.min(size, from + limit), (bytes, i) -> entries.add(Map.entry(i, bytes)));
    exchange.answer(
        out -> {
          out.writeNumberField("size", size);
          Json.writeObjects(
              out,
              "entries",
              entries,
              (item, entry) -> {
                item.writeNumberField("index", entry.getKey());
                item.writeBinaryField("entry", entry.getValue());
                item.writeFieldName("decoded");
                item.writeRawValue(new String(entry.getValue(), UTF_8));
              });
        });
  }

  private void inclusion(Exchange exchange) {
    long index = exchange.position("index");
    Anchor anchor = covering(index + 1);
    TiledLog tree = log.read(anchor);
    exchange.answer(
        out -> {
          out.writeNumberField("index", index);
          out.writeBinaryField("entry", tree.entry(index));
          writeProof(out, tree.inclusionProof(index), anchor);
        });
  }

  private void consistency(Exchange exchange) {
    long from = exchange.position("from");
    Anchor anchor = covering(from);
    exchange.answer(
        out -> {
          out.writeNumberField("from", from);
          writeProof(out, log.read(anchor).consistencyProof(from), anchor);
        });
  }

  /** Returns the newest anchor, which must have at least so many entries. */
  private Anchor covering(long size) {
    Anchor newest = log.latest().orElseThrow(() -> Problem.notFound("nothing is anchored yet"));
    lastSeen = newest;
    if (newest.checkpoint().size() < size) {
      throw Problem.notFound(
          "the log has only " + newest.checkpoint().size() + " anchored entries");
    }
    return newest;
  }

  private static void writeProof(JsonGenerator out, List<byte[]> proof, Anchor anchor)
      throws IOException {
    Json.writeStrings(out, "proof", proof.stream().map(Base64.getEncoder()::encodeToString));
    writeSigned(out, anchor);
  }

  private static void writeSigned(JsonGenerator out, Anchor anchor) throws IOException {
    out.writeNumberField("size", anchor.checkpoint().size());
    out.writeStringField("checkpoint", anchor.note());
  }
}
