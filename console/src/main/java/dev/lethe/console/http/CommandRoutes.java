package dev.lethe.console.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lethe.client.LetheClient;
import dev.lethe.console.access.StorePool;
import dev.lethe.console.access.Token;
import dev.lethe.console.access.TokenRole;
import dev.lethe.console.request.Problem;
import dev.lethe.console.request.Sequencer;
import dev.lethe.core.LetheException;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.CommandParser;
import dev.lethe.core.command.Json;
import dev.lethe.core.command.Limits;
import dev.lethe.core.command.Outcome;
import dev.lethe.core.command.Rejection;
import dev.lethe.core.command.Result;
import dev.lethe.core.seal.IngestKey;
import dev.lethe.store.Backends;
import dev.lethe.store.Installation;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Seals commands, sends them to Kafka, and answers once the job has. */
public final class CommandRoutes implements AutoCloseable {
  private static final int MAX_BODY_BYTES = 32 << 20;
  private static final Duration TIMEOUT = Duration.ofMinutes(1);
  private static final Set<TokenRole> SENDERS = Set.of(TokenRole.WRITE, TokenRole.ERASE);

  private final StorePool stores;
  private final Executor answering;

  /** Two clients, so that an erasure never waits for room behind a backfill. */
  private final LetheClient writes;

  private final LetheClient commands;

  /** Bounds the memory that bodies take. One of up to a megabyte needs no turn. */
  private final Semaphore largeBodies = new Semaphore(4, true);

  /** Keeps threads free for reads while the job is down. */
  private final Semaphore waiters = new Semaphore(64);

  /** A command of the body, or why it is none. */
  private record Parsed(@Nullable Command command, @Nullable Rejection rejection) {}

  public CommandRoutes(Backends backends, StorePool stores, Executor answering) {
    this.stores = stores;
    this.answering = answering;
    this.writes = client(backends);
    this.commands = client(backends);
  }

  public List<Route> routes() {
    return List.of(
        Route.post("/v1/commands", SENDERS, this::receive),
        Route.get("/v1/ingest-key", SENDERS, this::ingestKey));
  }

  @Override
  public void close() {
    writes.close(Duration.ZERO);
    commands.close(Duration.ZERO);
  }

  /** Sends a command of the server's own, and waits for its answer on this thread. */
  Result await(Command command) throws InterruptedException {
    if (!waiters.tryAcquire()) {
      throw new Problem(503, "busy", "too many requests are waiting for the job");
    }
    try {
      return commands.send(command).get(TIMEOUT.toSeconds(), TimeUnit.SECONDS);
    } catch (ExecutionException | TimeoutException e) {
      throw new Problem(504, "no-answer", "the job has not logged this request");
    } finally {
      waiters.release();
    }
  }

  private void receive(Exchange exchange) throws IOException, InterruptedException {
    Exchange.refuseOver(MAX_BODY_BYTES, exchange.http().req().getContentLengthLong());
    byte[] start = exchange.http().bodyInputStream().readNBytes(Limits.JSON_BYTES);
    if (start.length < Limits.JSON_BYTES) {
      send(exchange, start);
    } else if (largeBodies.tryAcquire(10, TimeUnit.SECONDS)) {
      try {
        send(exchange, exchange.rest(start, MAX_BODY_BYTES));
      } finally {
        largeBodies.release();
      }
    } else {
      throw new Problem(503, "busy", "too many large bodies are arriving; nothing was sent");
    }
  }

  private void send(Exchange exchange, byte[] body) {
    Token token = exchange.token();
    List<Parsed> batch =
        CommandSplitter.split(body).stream().map(slice -> parse(token, body, slice)).toList();
    Sequencer sequencer = new Sequencer(stores::get, commands);
    Function<Command, CompletableFuture<Result>> sender = sender(batch, sequencer);
    long startNanos = System.nanoTime();
    List<CompletableFuture<byte[]>> answers = new ArrayList<>();
    for (Parsed parsed : batch) {
      checkTime(startNanos);
      answers.add(answer(parsed, sender));
    }
    while (sequencer.advance()) {
      checkTime(startNanos);
    }
    exchange
        .http()
        .future(
            () ->
                CompletableFuture.allOf(answers.toArray(CompletableFuture<?>[]::new))
                    .orTimeout(TIMEOUT.toSeconds(), TimeUnit.SECONDS)
                    // Off the client's thread, which a slow reader must not hold.
                    .handleAsync((done, failure) -> reply(exchange, answers, failure), answering));
  }

  private Function<Command, CompletableFuture<Result>> sender(
      List<Parsed> batch, Sequencer sequencer) {
    if (batch.stream().allMatch(p -> p.command() == null || p.command() instanceof Command.Write)) {
      return writes::send;
    }
    return batch.size() == 1 ? commands::send : sequencer::add;
  }

  /** Sending waits for room, and for the answers that a command depends on. */
  private static void checkTime(long startNanos) {
    if (System.nanoTime() - startNanos > TIMEOUT.toNanos()) {
      throw noAnswer();
    }
  }

  private static Problem noAnswer() {
    return new Problem(504, "no-answer", "the job has not answered; the commands may still apply");
  }

  /** Refuses the whole body, before any of it is sent, if the token may not send this command. */
  private static Parsed parse(Token token, byte[] body, CommandSplitter.Slice slice) {
    try {
      Command command =
          CommandParser.parseFor(token.homeTenant(), body, slice.offset(), slice.length());
      token.requireAny(Set.of(TokenRole.toSend(command)));
      command.subjects().forEach(token::admit);
      return new Parsed(command, null);
    } catch (Rejection rejection) {
      return new Parsed(null, rejection);
    }
  }

  private static CompletableFuture<byte[]> answer(
      Parsed parsed, Function<Command, CompletableFuture<Result>> send) {
    Command command = parsed.command();
    if (command == null) {
      return CompletableFuture.completedFuture(rejected(requireNonNull(parsed.rejection())));
    }
    String id = command.header().id();
    return send.apply(command)
        .thenApply(result -> withId(id, result::writeFields))
        .exceptionallyCompose(
            failure ->
                failure.getCause() instanceof Rejection rejection
                    ? CompletableFuture.completedFuture(rejected(rejection))
                    : CompletableFuture.failedFuture(failure));
  }

  private static byte[] rejected(Rejection rejection) {
    return withId(
        rejection.id(),
        out -> {
          if (rejection.ticket() != null) {
            out.writeStringField("ticket", rejection.ticket().toString());
          }
          out.writeStringField("outcome", Outcome.REJECTED.wire());
          rejection.reason().writeFields(out);
        });
  }

  private static byte[] withId(@Nullable String id, Json.Fields rest) {
    return Json.object(
        out -> {
          out.writeStringField("id", id);
          rest.writeTo(out);
        });
  }

  private static boolean reply(
      Exchange exchange, List<CompletableFuture<byte[]>> answers, @Nullable Throwable failure) {
    if (failure != null) {
      Gate.refuse(noAnswer(), exchange.http());
      return false;
    }
    String array =
        answers.stream()
            .map(answer -> new String(answer.join(), UTF_8))
            .collect(Collectors.joining(",", "[", "]"));
    exchange.answer(Exchange.JSON, array.getBytes(UTF_8));
    return true;
  }

  private void ingestKey(Exchange exchange) {
    IngestKey key =
        stores
            .get(Installation::newestIngestKey)
            .orElseThrow(() -> new LetheException("there is no ingest key"));
    exchange.answer(Exchange.JSON, key.toJson());
  }

  private static LetheClient client(Backends backends) {
    return new LetheClient(
        backends.kafka(), backends.policy().topics(), TIMEOUT, LetheClient.DEFAULT_WINDOW_BYTES);
  }
}
