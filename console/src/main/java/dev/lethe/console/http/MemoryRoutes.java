package dev.lethe.console.http;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lethe.console.access.TokenRole;
import dev.lethe.console.request.Body;
import dev.lethe.console.request.Problem;
import dev.lethe.console.search.Filter;
import dev.lethe.console.search.Holdings;
import dev.lethe.console.search.MemoryCache;
import dev.lethe.console.search.Metric;
import dev.lethe.console.search.Selection;
import dev.lethe.console.search.TextModel;
import dev.lethe.core.command.Json;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Reason;
import dev.lethe.core.command.Rejection;
import dev.lethe.core.command.Subject;
import dev.lethe.inference.Inversion;
import dev.lethe.store.subject.Memories.Version;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The routes that return memories. All of them go through the cache, and so past the database. */
public final class MemoryRoutes {
  private static final Set<TokenRole> READERS = Set.of(TokenRole.READ);
  private static final int MAX_ITEMS = 1000;

  /** A time, and how many memories of that very time came before. */
  private static final Pattern CURSOR = Pattern.compile("(-?\\d{1,18})\\.(\\d{1,9})");

  private final MemoryCache cache;
  private final TextModel textModel;

  public MemoryRoutes(MemoryCache cache, TextModel textModel) {
    this.textModel = textModel;
    this.cache = cache;
  }

  public List<Route> routes() {
    return List.of(
        Route.post("/v1/search", READERS, this::search),
        Route.post("/v1/memories/list", READERS, this::list),
        Route.post("/v1/memories/get", READERS, this::get),
        Route.post("/v1/memories/invert", READERS, this::invert));
  }

  private void search(Exchange exchange) throws IOException {
    Body body =
        exchange.body(
            "embedding", "text", "k", "metric", "model", "purpose", "filter", "embeddings");
    Subject subject = exchange.token().subject(body);
    int k = (int) body.number("k", 1, MAX_ITEMS, 10);
    Metric metric = body.string("metric").map(Metric::ofWire).orElse(Metric.COSINE);
    boolean embeddings = body.flag("embeddings");
    Selection wanted = wanted(body);
    String model = body.string("model").orElse(null);
    float[] given = body.embedding();
    if ((given != null) == body.has("text")) {
      throw new Rejection(Reason.MISSING_FIELD, "a search needs either 'embedding' or 'text'");
    }
    float[] query =
        given != null ? given : embed(subject, body.string("text").orElseThrow(), model);
    Holdings.Found found =
        cache.read(
            subject,
            held ->
                held.search(
                    query,
                    given != null || model != null ? model : textModel.nameIn(held),
                    metric,
                    k,
                    wanted));
    exchange.stream(
        out -> {
          Json.writeObjects(
              out,
              "hits",
              found.hits(),
              (item, hit) -> {
                write(item, hit.version(), embeddings);
                item.writeNumberField("score", hit.score());
              });
          out.writeNumberField("skipped", found.skipped());
        });
  }

  private float[] embed(Subject subject, String text, @Nullable String model) {
    // An erased subject is reported as such, whether or not the model can be loaded.
    cache.requireOpen(subject);
    return textModel.embed(text, model);
  }

  private void invert(Exchange exchange) throws IOException, InterruptedException {
    Body body = exchange.body("limit");
    Subject subject = exchange.token().subject(body);
    int limit = (int) body.number("limit", 1, 5, 3);
    List<Version> newestFirst =
        new ArrayList<>(cache.read(subject, held -> held.list(Selection.ALL)));
    Collections.reverse(newestFirst);
    Map<Version, Inversion> inversions = textModel.invert(newestFirst, limit);
    // That took seconds, in which an erasure may have been answered.
    List<Version> stillHeld =
        cache.read(subject, held -> inversions.keySet().stream().filter(held::contains).toList());
    exchange.answer(
        out ->
            Json.writeObjects(
                out,
                "inversions",
                stillHeld,
                (item, version) -> {
                  Inversion inversion = requireNonNull(inversions.get(version));
                  write(item, version, false);
                  item.writeStringField("recovered", inversion.text());
                  item.writeNumberField("cosine", inversion.cosine());
                }));
  }

  private void list(Exchange exchange) throws IOException {
    Body body = exchange.body("limit", "cursor", "embeddings", "purpose", "filter");
    Subject subject = exchange.token().subject(body);
    int limit = (int) body.number("limit", 1, MAX_ITEMS, 100);
    boolean embeddings = body.flag("embeddings");
    Selection wanted = wanted(body);
    List<Version> all = cache.read(subject, held -> held.list(wanted));
    int from = body.string("cursor").map(cursor -> position(all, cursor)).orElse(0);
    int to = Math.min(all.size(), from + limit);
    exchange.stream(
        out -> {
          Json.writeObjects(
              out, "memories", all.subList(from, to), (item, v) -> write(item, v, embeddings));
          out.writeNumberField("total", all.size());
          if (to < all.size()) {
            long timeMs = all.get(to).time().toEpochMilli();
            out.writeStringField("next", timeMs + "." + (to - countBefore(all, timeMs)));
          }
        });
  }

  private void get(Exchange exchange) throws IOException {
    Body body = exchange.body("id");
    Subject subject = exchange.token().subject(body);
    String id = body.identifier("id");
    Version version =
        cache
            .read(subject, held -> held.get(id))
            .orElseThrow(() -> Problem.notFound("this subject has no memory with that id"));
    exchange.answer(out -> write(out, version, true));
  }

  private static Selection wanted(Body body) {
    return new Selection(
        body.string("purpose").map(Memory::canonicalPurpose).orElse(null),
        body.has("filter") ? new Filter(body.value("filter")) : null);
  }

  private static int position(List<Version> all, String cursor) {
    Matcher parts = CURSOR.matcher(cursor);
    if (!parts.matches()) {
      throw Problem.invalid("cursor", "must be the 'next' of an earlier page");
    }
    long timeMs = Long.parseLong(parts.group(1));
    return Math.min(
        countBefore(all, timeMs) + Integer.parseInt(parts.group(2)), countBefore(all, timeMs + 1));
  }

  private static int countBefore(List<Version> all, long timeMs) {
    int low = 0;
    for (int high = all.size(); low < high; ) {
      int middle = (low + high) >>> 1;
      if (all.get(middle).time().toEpochMilli() < timeMs) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  private static void write(JsonGenerator out, Version version, boolean withVector)
      throws IOException {
    (withVector ? version.memory() : version.memory().withoutEmbedding()).writeFields(out);
    out.writeStringField("time", version.time().toString());
    if (version.shared()) {
      out.writeBooleanField("shared", true);
    }
  }
}
