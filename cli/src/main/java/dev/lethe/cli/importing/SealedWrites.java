package dev.lethe.cli.importing;

import static java.util.Objects.requireNonNull;

import dev.lethe.cli.importing.Receipts.LeftOut;
import dev.lethe.client.LetheClient;
import dev.lethe.core.command.CommandParser;
import dev.lethe.core.command.Outcome;
import dev.lethe.core.command.Reason;
import dev.lethe.core.command.Rejection;
import dev.lethe.core.command.Result;
import dev.lethe.store.Backends;
import dev.lethe.store.Pause;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;
import org.jspecify.annotations.Nullable;

/** Sends rows through {@link LetheClient}, and writes a range's receipt once all are answered. */
record SealedWrites(Backends backends, Receipts receipts) implements Sink<Row> {
  private static final int WINDOW_BYTES = 64 << 20;

  @Override
  public SinkWriter<Row> createWriter(WriterInitContext context) {
    return new Sender(
        new LetheClient(
            backends.kafka(),
            backends.policy().topics(),
            LetheClient.DEFAULT_TIMEOUT,
            WINDOW_BYTES),
        receipts);
  }

  /** A row whose answer, once it comes, is why it was left out. */
  private record Sent(Range range, CompletableFuture<Optional<LeftOut>> answer) {}

  /** One task reads a range whole before its next, so the oldest rows are always of one range. */
  private static final class Sender implements SinkWriter<Row> {
    private final LetheClient client;
    private final Receipts receipts;
    private final Deque<Sent> unanswered = new ArrayDeque<>();
    private final List<LeftOut> leftOut = new ArrayList<>();
    private long stored;

    Sender(LetheClient client, Receipts receipts) {
      this.client = client;
      this.receipts = receipts;
    }

    @Override
    public void write(Row row, Context context) throws IOException {
      unanswered.add(new Sent(row.range(), send(row)));
      while (!unanswered.isEmpty() && unanswered.element().answer().isDone()) {
        count(unanswered.remove());
      }
    }

    @Override
    public void flush(boolean endOfInput) throws IOException {
      while (!unanswered.isEmpty()) {
        count(unanswered.remove());
      }
    }

    @Override
    public void close() {
      client.close(Duration.ZERO);
    }

    private CompletableFuture<Optional<LeftOut>> send(Row row) {
      String place = row.place();
      Reason against = row.against();
      if (against == null) {
        try {
          return client
              .send(CommandParser.parse(row.write()))
              .handle((result, failure) -> answer(place, result, failure));
        } catch (Rejection rejection) {
          against = rejection.reason();
        }
      }
      return CompletableFuture.completedFuture(leftOut(place, Outcome.REJECTED, against));
    }

    private static Optional<LeftOut> answer(
        String place, Result result, @Nullable Throwable failure) {
      if (failure instanceof Rejection rejection) {
        return leftOut(place, Outcome.REJECTED, rejection.reason());
      } else if (failure != null) {
        throw new CompletionException(failure);
      }
      return result.outcome() == Outcome.STORED
          ? Optional.empty()
          : leftOut(place, result.outcome(), requireNonNull(result.reason()));
    }

    private static Optional<LeftOut> leftOut(String place, Outcome outcome, Reason reason) {
      return Optional.of(new LeftOut(place, outcome, reason.code(), reason.message()));
    }

    private void count(Sent sent) throws IOException {
      Pause.join(sent.answer(), "store a row").ifPresentOrElse(leftOut::add, () -> stored++);
      if (stored + leftOut.size() == sent.range().rows()) {
        receipts.write(sent.range(), stored, leftOut);
        stored = 0;
        leftOut.clear();
      }
    }
  }
}
