package dev.lethe.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.cli.io.Output;
import dev.lethe.core.IntegrityException;
import dev.lethe.core.LetheException;
import dev.lethe.core.merkle.LogMonitor;
import dev.lethe.core.note.Checkpoint;
import dev.lethe.core.note.VerifierKey;
import dev.lethe.store.Pause;
import dev.lethe.store.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code lethe log watch}. */
@CommandLine.Command(
    name = "watch",
    header = "Follow a log, and prove each new checkpoint consistent with the last one seen.",
    description =
        "Prints a line for each. Exits with 1 if the log forks, shrinks or fails a check.")
final class WatchCommand implements Callable<Integer> {
  @Parameters(paramLabel = "DIR_OR_URL", description = "Where `checkpoint` and `tile/` are.")
  String location;

  @Mixin KeyOption key;

  @Option(
      names = "--state",
      paramLabel = "FILE",
      description = "Keeps the last checkpoint between calls. Default: ${DEFAULT-VALUE}.")
  Path state = Path.of("last.checkpoint");

  @Option(
      names = "--interval",
      paramLabel = "SECONDS",
      description = "Between two looks. Default: ${DEFAULT-VALUE}.")
  double intervalSeconds = 10;

  @Option(names = "--once", description = "Look once and exit, as for cron.")
  boolean once;

  private @Nullable Checkpoint last;

  @Override
  public Integer call() throws IOException {
    if (!(intervalSeconds >= 0.1)) {
      throw new LetheException("--interval must be at least 0.1");
    }
    List<VerifierKey> trusted = key.trusted();
    LogMonitor monitor = new LogMonitor(location, trusted);
    last = Files.exists(state) ? kept(trusted) : null;
    for (boolean first = true; ; first = false) {
      try {
        look(monitor, first);
      } catch (IntegrityException e) {
        return KeyOption.invalid(e);
      } catch (LetheException unreachable) {
        if (once) {
          throw unreachable;
        }
        Output.note("lethe: " + unreachable.getMessage() + "; trying again");
      }
      if (once) {
        return Lethe.OK;
      }
      Pause.sleep(Duration.ofMillis((long) (intervalSeconds * 1000)));
    }
  }

  private void look(LogMonitor monitor, boolean first) throws IOException {
    String note = monitor.fetch();
    Checkpoint previous = last;
    Checkpoint next;
    try {
      next = monitor.check(note, previous);
    } catch (IntegrityException e) {
      // Two signed checkpoints that contradict each other are evidence for anyone.
      Path evidence = Path.of(state + ".refused");
      PrivateFiles.replace(evidence, note.getBytes(UTF_8));
      throw new IntegrityException(e.getMessage() + "; that checkpoint is saved as " + evidence, e);
    }
    if (first || !next.equals(previous)) {
      PrivateFiles.replace(state, note.getBytes(UTF_8));
      last = next;
      Output.line(
          out -> {
            next.writeValid(out);
            if (previous != null) {
              out.writeNumberField("extends", previous.size());
            }
          });
    }
  }

  private Checkpoint kept(List<VerifierKey> trusted) throws IOException {
    try {
      return Checkpoint.verify(Files.readString(state), trusted);
    } catch (IntegrityException e) {
      throw new LetheException(state + " is not a checkpoint under this key: " + e.getMessage(), e);
    }
  }
}
