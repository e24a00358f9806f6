package dev.lethe.console.http;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lethe.console.access.StorePool;
import dev.lethe.console.access.TenantErasures;
import dev.lethe.console.access.Token;
import dev.lethe.console.request.Problem;
import dev.lethe.core.command.Json;
import dev.lethe.store.Store;
import dev.lethe.store.finality.Erasures;
import dev.lethe.store.log.Activity;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** How far erasures have come. */
public final class ErasureRoutes {
  /** How many erasures one page looks through for a tenant's. */
  private static final int MAX_SCANNED = 10_000;

  private final StorePool stores;

  public ErasureRoutes(StorePool stores) {
    this.stores = stores;
  }

  private record Page(List<Erasures.Status> erasures, @Nullable Long next) {}

  public List<Route> routes() {
    return List.of(
        Route.get("/v1/erasures", Route.OVERSEERS, this::list),
        Route.get("/v1/erasures/{index}", Route.OVERSEERS, this::get),
        Route.get("/v1/certificates/{index}", Route.OVERSEERS, this::certificate));
  }

  private void get(Exchange exchange) {
    long index = exchange.index();
    Erasures.Status status =
        stores.get(store -> new TenantErasures(store, exchange.token()).status(index));
    exchange.answer(out -> write(out, status));
  }

  private void certificate(Exchange exchange) {
    long index = exchange.index();
    exchange.answer(
        Exchange.JSON,
        stores
            .get(store -> new TenantErasures(store, exchange.token()).certificate(index))
            .toJson());
  }

  private void list(Exchange exchange) {
    boolean open =
        switch (Objects.toString(exchange.http().queryParam("state"), "open")) {
          case "open" -> true;
          case "all" -> false;
          default -> throw Problem.invalid("state", "must be open or all");
        };
    long cursor = exchange.position("cursor", open ? 0 : Long.MAX_VALUE);
    int limit = exchange.limit();
    Page page = stores.get(store -> page(store, exchange.token(), open, cursor, limit));
    exchange.answer(
        out -> {
          Json.writeObjects(out, "erasures", page.erasures(), ErasureRoutes::write);
          if (page.next() != null) {
            out.writeNumberField("next", page.next());
          }
        });
  }

  private static Page page(Store store, Token token, boolean open, long cursor, int limit) {
    int scan = token.tenant() == null ? limit : MAX_SCANNED;
    List<Long> indexes =
        store
            .db()
            .get(
                tx ->
                    open
                        ? Activity.openErasuresFrom(tx, cursor, scan + 1)
                        : Activity.erasuresDownFrom(tx, cursor, scan + 1));
    TenantErasures erasures = new TenantErasures(store, token);
    List<Erasures.Status> found = new ArrayList<>();
    int end = Math.min(scan, indexes.size());
    int at = 0;
    while (at < end && found.size() < limit) {
      int until = Math.min(end, at + limit - found.size());
      found.addAll(erasures.among(indexes.subList(at, until)));
      at = until;
    }
    return new Page(found, at < indexes.size() ? indexes.get(at) : null);
  }

  static void write(JsonGenerator out, Erasures.Status status) throws IOException {
    status.writeFields(out);
    out.writeNumberField("memories", status.memories());
  }
}
