package dev.lethe.console.http;

import dev.lethe.console.access.StorePool;
import dev.lethe.console.access.TenantErasures;
import dev.lethe.console.access.Token;
import dev.lethe.console.access.TokenRole;
import dev.lethe.console.request.Body;
import dev.lethe.console.request.Problem;
import dev.lethe.core.certificate.Certificate;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Header;
import dev.lethe.core.command.Result;
import dev.lethe.core.command.Subject;
import dev.lethe.store.Backends;
import dev.lethe.store.dossier.Dossier;
import dev.lethe.store.dossier.Export;
import dev.lethe.store.dossier.Preview;
import dev.lethe.store.subject.Standing;
import java.io.IOException;
import java.util.List;
import java.util.Set;

/** What is known about one person, in Lethe and outside it. */
public final class SubjectRoutes {
  private final Backends backends;
  private final StorePool stores;
  private final CommandRoutes commands;

  public SubjectRoutes(Backends backends, StorePool stores, CommandRoutes commands) {
    this.backends = backends;
    this.stores = stores;
    this.commands = commands;
  }

  public List<Route> routes() {
    return List.of(
        Route.post(
            "/v1/subjects/status",
            Set.of(TokenRole.READ, TokenRole.ERASE, TokenRole.AUDIT),
            this::status),
        Route.post(
            "/v1/subjects/footprint", Set.of(TokenRole.ERASE, TokenRole.EXPORT), this::footprint),
        Route.post("/v1/subjects/certificate", Route.OVERSEERS, this::certificate),
        Route.post("/v1/subjects/export", Set.of(TokenRole.EXPORT), this::export),
        Route.post("/v1/erasures/preview", Set.of(TokenRole.ERASE), this::preview));
  }

  private void status(Exchange exchange) throws IOException {
    Token token = exchange.token();
    Subject subject = token.subject(exchange.body());
    exchange.answer(stores.get(store -> TenantErasures.describe(store, token, subject)));
  }

  private void footprint(Exchange exchange) throws IOException {
    Body body = exchange.body("from");
    Subject subject = exchange.token().subject(body);
    String from = body.has("from") ? body.identifier("from") : null;
    Dossier dossier = stores.get(store -> Dossier.read(store, subject));
    exchange.stream(out -> dossier.writeFootprint(out, from));
  }

  private void certificate(Exchange exchange) throws IOException {
    Body body = exchange.body("erasure");
    Subject subject = exchange.token().subject(body);
    Certificate certificate =
        stores.get(
            store -> {
              Long index =
                  body.has("erasure")
                      ? Long.valueOf(body.number("erasure", 0, Long.MAX_VALUE))
                      : Standing.of(store, subject).current();
              TenantErasures erasures = new TenantErasures(store, exchange.token());
              if (index == null || !erasures.covers(index, subject)) {
                throw Problem.notFound("no such erasure covers this subject");
              }
              return erasures.certificate(index, subject);
            });
    exchange.answer(Exchange.JSON, certificate.toJson());
  }

  private void export(Exchange exchange) throws IOException, InterruptedException {
    Subject subject = exchange.token().subject(exchange.body());
    Result logged = commands.await(Export.announcement(subject));
    exchange.stream(stores.get(store -> new Export(store, subject, logged))::writeFields);
  }

  private void preview(Exchange exchange) throws IOException {
    Body body = exchange.body("purposes");
    Command.Erase erase =
        new Command.Erase(Header.of(exchange.token().subject(body)), body.strings("purposes"));
    // The connection is given back first: a slow store must not keep it from readers.
    exchange.answer(
        stores.get(store -> Preview.read(store, erase)).askStores(backends, Preview.PATIENCE));
  }
}
