package dev.lethe.cli;

import dev.lethe.cli.io.Input;
import dev.lethe.cli.io.LineReader;
import dev.lethe.cli.io.Output;
import dev.lethe.cli.io.ProgressBar;
import dev.lethe.cli.session.Answer;
import dev.lethe.cli.session.Finality;
import dev.lethe.cli.session.Session;
import dev.lethe.cli.session.Target;
import dev.lethe.cli.stack.Level;
import dev.lethe.client.LetheClient;
import dev.lethe.console.request.Sequencer;
import dev.lethe.core.LetheException;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.CommandParser;
import dev.lethe.core.command.Limits;
import dev.lethe.core.command.Outcome;
import dev.lethe.core.command.Reason;
import dev.lethe.core.command.Rejection;
import dev.lethe.core.command.Result;
import dev.lethe.core.subject.Decoder;
import dev.lethe.store.Backends;
import dev.lethe.store.Store;
import dev.lethe.store.db.Tx;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.Function;
import java.util.stream.Collectors;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code lethe run}. */
@CommandLine.Command(
    name = "run",
    header = "Send a file of commands through Kafka and the job, and print the results.",
    description = {
      "Reads one JSON command a line, and prints one JSON result for each, in order. Commands are sealed before they reach Kafka.",
      "If this call started the stack, it takes erasures to `final` before it ends.",
      "Exits with 1 if a line was rejected; the other lines still apply."
    })
final class RunCommand implements Callable<Integer> {
  private static final int ANSWERS_PER_PRINT = 2000;
  private static final int READ_AHEAD_LINES = 10_000;
  private static final int READ_AHEAD_BYTES = 16 << 20;

  @Parameters(paramLabel = "FILE", description = "The commands, or - for standard input.")
  Path file;

  @Option(
      names = "--backfill",
      description =
          "Send to the writes topic, where a long file delays nobody's erasure. Only writes are accepted.")
  boolean backfill;

  @Mixin Target target;

  /** A line that is sent or rejected, and how far into the file it ends. */
  private record Sent(CompletableFuture<Answer> answer, long bytesRead) {}

  private final BlockingQueue<Optional<Sent>> sent = new LinkedBlockingQueue<>(1 << 20);
  private final List<Answer> ready = new ArrayList<>();
  private final Map<Outcome, Long> counts = new EnumMap<>(Outcome.class);
  private final Set<String> faults = ConcurrentHashMap.newKeySet();

  @Override
  public Integer call() throws IOException, InterruptedException {
    try (InputStream in = Input.open(file);
        Session session = target.openOrCreate(Level.JOB)) {
      LetheClient client = session.client();
      long startNanos = System.nanoTime();
      CompletableFuture<Void> sender =
          CompletableFuture.runAsync(
              () -> send(in, client, session.store().backends()), RunCommand::startDaemon);
      double seconds;
      try {
        collect(session, Input.size(file));
        seconds = (System.nanoTime() - startNanos) / 1e9;
        Finality.finishCall(session);
      } finally {
        // Whatever went wrong, these commands did happen.
        Tx.slices(ready, ANSWERS_PER_PRINT).forEach(answers -> Answer.print(session, answers));
      }
      session.await(sender);
      summarise(seconds);
      advice().ifPresent(Output::note);
    }
    return counts.containsKey(Outcome.REJECTED) ? Lethe.NO : Lethe.OK;
  }

  private void send(InputStream in, LetheClient client, Backends backends) {
    LineReader lines = new LineReader(in);
    try {
      try (Store store = new Store(backends)) {
        Sequencer sequencer = Sequencer.on(store, client);
        try {
          queue(lines, backfill ? client::send : sequencer::add, sequencer);
        } finally {
          sequencer.drain();
        }
      } finally {
        sent.put(Optional.empty());
      }
    } catch (IOException | InterruptedException e) {
      throw new LetheException("could not read " + file + ": " + e.getMessage(), e);
    }
  }

  /** Reads ahead, so that unrelated people's commands wait for their answers together. */
  private void queue(
      LineReader lines, Function<Command, CompletableFuture<Result>> sender, Sequencer sequencer)
      throws IOException, InterruptedException {
    boolean pipe = file.toString().equals("-") || !file.toFile().isFile();
    long drainedAt = 0;
    byte[] line;
    for (long number = 1; (line = lines.next()) != null; number++) {
      if (!LineReader.isBlank(line)) {
        sent.put(Optional.of(new Sent(send(number, line, sender), lines.consumed())));
      }
      boolean full =
          number % READ_AHEAD_LINES == 0 || lines.consumed() - drainedAt > READ_AHEAD_BYTES;
      // Whoever writes to a pipe may wait for these answers before the next line.
      if (full || (pipe && !lines.hasBufferedLine())) {
        sequencer.drain();
        drainedAt = lines.consumed();
      }
    }
  }

  private CompletableFuture<Answer> send(
      long number, byte[] line, Function<Command, CompletableFuture<Result>> sender) {
    try {
      if (line.length > Limits.JSON_BYTES) {
        // The parser would report the length that the reader cut it to.
        throw new Rejection(Reason.TOO_LARGE, "the line is over the limit of 1 MiB");
      }
      Command command = CommandParser.parse(line);
      if (backfill && !(command instanceof Command.Write)) {
        Reason reason = new Reason(Decoder.WRONG_TOPIC, "type: --backfill sends only writes");
        throw new Rejection(reason, command.header().ticket(), command.header().id());
      }
      return Answer.of(number, command, sender);
    } catch (Rejection rejection) {
      faults.add(rejection.reason().code());
      return CompletableFuture.completedFuture(Answer.rejected(number, rejection));
    }
  }

  /** Prints answers as they come, but for those that must wait for an erasure to be final. */
  private void collect(Session session, long totalBytes) throws InterruptedException {
    boolean holding = false;
    long done = 0;
    try (ProgressBar bar = new ProgressBar("commands")) {
      for (Optional<Sent> next = sent.take(); next.isPresent(); next = sent.take()) {
        Answer answer = session.await(next.get().answer());
        counts.merge(answer.outcome(), 1L, Long::sum);
        ready.add(answer);
        holding |= session.ownsStack() && answer.erasure().isPresent();
        if (!holding && (ready.size() >= ANSWERS_PER_PRINT || !isNextAnswered())) {
          bar.clear();
          Answer.print(session, ready);
          ready.clear();
        }
        bar.show(++done, totalBytes > 0 ? (double) next.get().bytesRead() / totalBytes : -1);
      }
    }
  }

  private boolean isNextAnswered() {
    Optional<Sent> next = Objects.requireNonNullElse(sent.peek(), Optional.empty());
    return next.filter(line -> line.answer().isDone()).isPresent();
  }

  private void summarise(double seconds) {
    long total = counts.values().stream().mapToLong(Long::longValue).sum();
    String outcomes =
        counts.entrySet().stream()
            .map(
                count ->
                    String.format(Locale.ROOT, ", %,d %s", count.getValue(), count.getKey().wire()))
            .collect(Collectors.joining());
    Output.note(
        String.format(
            Locale.ROOT,
            "%,d command%s answered in %.1f s%s",
            total,
            total == 1 ? "" : "s",
            seconds,
            outcomes));
  }

  /** A line's reason cannot say what is wrong with the file as a whole. */
  private Optional<String> advice() {
    if (faults.contains(Reason.INVALID_UNICODE)) {
      return Optional.of(
          "The file must be UTF-8 text. Windows may have saved it as UTF-16 (\"Unicode\") or ANSI.");
    }
    if (faults.contains(Reason.MALFORMED_JSON)) {
      return Optional.of(
          "Each line must be one whole JSON object. `jq -c .` makes such lines of indented JSON,"
              + " and `jq -c '.[]'` of an array.");
    }
    return Optional.empty();
  }

  private static void startDaemon(Runnable work) {
    Thread thread = new Thread(work, "lethe sender");
    thread.setDaemon(true);
    thread.start();
  }
}
