package dev.lethe.console.http;

import dev.lethe.console.access.StorePool;
import dev.lethe.console.access.TokenRole;
import dev.lethe.console.request.Body;
import dev.lethe.console.request.Problem;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Location;
import dev.lethe.core.command.Reason;
import dev.lethe.core.command.Subject;
import dev.lethe.store.Store;
import dev.lethe.store.subject.Contained;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** Seals data under a subject's key for those who hold no key, and opens it again. */
public final class ContainedRoutes {
  /** So that the sealed form, in base64, fits a request's body. */
  private static final int MAX_DATA_BYTES = 512 << 10;

  private final StorePool stores;
  private final CommandRoutes commands;

  public ContainedRoutes(StorePool stores, CommandRoutes commands) {
    this.stores = stores;
    this.commands = commands;
  }

  public List<Route> routes() {
    return List.of(
        Route.post("/v1/contained/seal", Set.of(TokenRole.WRITE), this::seal),
        Route.post("/v1/contained/open", Set.of(TokenRole.READ), this::open));
  }

  private void seal(Exchange exchange) throws IOException, InterruptedException {
    Body body = exchange.body("store", "data");
    Subject subject = exchange.token().subject(body);
    Location place = new Location(body.identifier("store"), List.of(), null, true);
    Command listing = Command.lineage(subject, place);
    byte[] data = body.bytes("data");
    if (data.length > MAX_DATA_BYTES) {
      throw new Problem(413, Reason.TOO_LARGE, "'data' is over 512 KiB; seal a key to it instead");
    }
    Function<Store, byte[]> sealing = store -> Contained.seal(store, subject, place.store(), data);
    try {
      answer(exchange, "sealed", stores.get(sealing));
    } catch (Contained.Refused first) {
      if (first.refusal() != Contained.Refusal.UNLISTED) {
        throw problem(first);
      }
      // If the job refuses it, the subject was erased meanwhile, and the second try says so.
      commands.await(listing);
      answerOrRefuse(exchange, "sealed", sealing);
    }
  }

  private void open(Exchange exchange) throws IOException {
    Body body = exchange.body("sealed");
    Subject subject = exchange.token().subject(body);
    byte[] sealed = body.bytes("sealed");
    answerOrRefuse(exchange, "data", store -> Contained.open(store, subject, sealed));
  }

  private void answerOrRefuse(Exchange exchange, String field, Function<Store, byte[]> work) {
    try {
      answer(exchange, field, stores.get(work));
    } catch (Contained.Refused refused) {
      throw problem(refused);
    }
  }

  private static void answer(Exchange exchange, String field, byte[] bytes) {
    exchange.answer(out -> out.writeBinaryField(field, bytes));
  }

  private static Problem problem(Contained.Refused refused) {
    return switch (refused.refusal()) {
      case ERASED -> new Problem(410, "erased", "this subject was erased");
      case RESTRICTED -> Problem.restricted();
      case UNLISTED -> new Problem(503, "busy", "the place could not be listed; try again");
      case UNKNOWN_VERSION ->
          new Problem(400, Reason.SEAL_VERSION, "'sealed' has an unknown version");
      case UNREADABLE ->
          new Problem(400, Reason.SEAL_DAMAGED, "'sealed' was changed, or is not this subject's");
    };
  }
}
