package dev.lethe.cli.session;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.lethe.cli.io.Output;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Json;
import dev.lethe.core.command.Outcome;
import dev.lethe.core.command.Rejection;
import dev.lethe.core.command.Result;
import dev.lethe.core.command.Subject;
import dev.lethe.store.finality.Erasures;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What became of one command.
 *
 * @param line its line in the file, or 0
 * @param result null if it was rejected before it was sent
 */
public record Answer(
    long line, @Nullable String id, @Nullable Result result, @Nullable Rejection rejection) {

  public static Answer rejected(long line, Rejection rejection) {
    return new Answer(line, rejection.id(), null, rejection);
  }

  /** Sends a command, and completes with its answer. */
  public static CompletableFuture<Answer> of(
      long line, Command command, Function<Command, CompletableFuture<Result>> send) {
    String id = command.header().id();
    return send.apply(command)
        .thenApply(result -> new Answer(line, id, result, null))
        .exceptionallyCompose(
            failure ->
                failure.getCause() instanceof Rejection rejection
                    ? CompletableFuture.completedFuture(new Answer(line, id, null, rejection))
                    : CompletableFuture.failedFuture(failure));
  }

  public Outcome outcome() {
    return result == null ? Outcome.REJECTED : result.outcome();
  }

  /** Returns the log index of the erasure that it reports, if any. */
  public Optional<Long> erasure() {
    return Optional.ofNullable(result).map(Result::certificate);
  }

  /** Prints answers, with each erasure as it stands now and its certificate saved. */
  public static void print(Session session, List<Answer> answers) {
    print(session, answers, session::describe);
  }

  /** As above, for an answer about one id, to which its certificate is tied even as an alias. */
  public void print(Session session, Subject subject) {
    print(
        session, List.of(this), (erasures, status) -> session.describe(erasures, status, subject));
  }

  private static void print(
      Session session,
      List<Answer> answers,
      BiFunction<Erasures, Erasures.Status, Json.Fields> describe) {
    List<Long> indexes =
        answers.stream().flatMap(answer -> answer.erasure().stream()).distinct().toList();
    Map<Long, Json.Fields> reports = new HashMap<>();
    if (!indexes.isEmpty()) {
      Erasures erasures = new Erasures(session.store());
      erasures
          .statuses(indexes)
          .forEach(status -> reports.put(status.index(), describe.apply(erasures, status)));
    }
    Output.lines(
        answers.stream().<Json.Fields>map(answer -> out -> answer.write(out, reports)).toList());
  }

  private void write(JsonGenerator out, Map<Long, Json.Fields> reports) throws IOException {
    if (line > 0) {
      out.writeNumberField("line", line);
    }
    out.writeStringField("id", id);
    out.writeStringField("outcome", outcome().wire());
    Output.optional(
        out, "ticket", result != null ? result.ticket() : requireNonNull(rejection).ticket());
    if (result != null) {
      result.writeDetails(out);
    } else {
      requireNonNull(rejection).reason().writeFields(out);
    }
    if (erasure().isPresent()) {
      requireNonNull(reports.get(erasure().get())).writeTo(out);
    }
  }
}
