package dev.lethe.cli;

import dev.lethe.cli.io.Output;
import dev.lethe.cli.io.ProgressBar;
import dev.lethe.core.IntegrityException;
import dev.lethe.core.merkle.LogAudit;
import dev.lethe.core.note.Checkpoint;
import dev.lethe.core.note.VerifierKey;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** {@code lethe log}. */
@CommandLine.Command(
    name = "log",
    header = "Work with a tlog-tiles log.",
    description = "These commands need only the log's files and its verifier key.",
    subcommands = {LogCommand.Verify.class, WatchCommand.class})
final class LogCommand {
  /** {@code lethe log verify}. */
  @CommandLine.Command(
      name = "verify",
      header = "Check a whole tlog-tiles log, anyone's, against its signed checkpoint.",
      description = "Exits with 1 if an entry, a tile or the signature is wrong or missing.")
  static final class Verify implements Callable<Integer> {
    @Parameters(paramLabel = "DIR_OR_URL", description = "Where `checkpoint` and `tile/` are.")
    String location;

    @Mixin KeyOption key;

    @Override
    public Integer call() throws IOException {
      List<VerifierKey> trusted = key.trusted();
      Checkpoint checkpoint;
      try (ProgressBar bar = new ProgressBar("entries")) {
        checkpoint = LogAudit.verify(location, trusted, bar::update);
      } catch (IntegrityException e) {
        return KeyOption.invalid(e);
      }
      Output.line(checkpoint::writeValid);
      return Lethe.OK;
    }
  }
}
