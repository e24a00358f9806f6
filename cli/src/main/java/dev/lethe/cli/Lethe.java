package dev.lethe.cli;

import dev.lethe.cli.io.Output;
import dev.lethe.core.LetheException;
import dev.lethe.embedded.EmbeddedServerException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import org.slf4j.LoggerFactory;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The entry point. */
@CommandLine.Command(
    name = "lethe",
    description = "Provable erasure for AI agent memory.",
    synopsisSubcommandLabel = "COMMAND",
    scope = CommandLine.ScopeType.INHERIT,
    usageHelpAutoWidth = false,
    usageHelpWidth = 100,
    exitCodeListHeading = "%nExit status:%n",
    exitCodeList = {"0:success", "1:a negative answer", "2:wrong usage, or a failure to run"},
    subcommands = {
      DemoCommand.class,
      UpCommand.class,
      ServeCommand.class,
      TokenCommand.class,
      McpCommand.class,
      ProxyCommand.class,
      RunCommand.class,
      EraseCommand.class,
      RecallCommand.class,
      ExportCommand.class,
      FootprintCommand.class,
      StatusCommand.class,
      CertificateCommand.class,
      VerifyCommand.class,
      VerifierCommand.class,
      LogCommand.class,
      RotateCommand.class,
      RenewLocksCommand.class,
      VerifierKeysCommand.class,
      RestoreCommand.class,
      AuditCommand.class,
      DestroyCommand.class,
      KeygenCommand.class,
      EmbedCommand.class,
      InvertCommand.class,
      MigrateCommand.class,
      DoctorCommand.class,
      ImportCommand.class
    })
public final class Lethe {
  static final int OK = 0;
  static final int NO = 1;
  static final int FAILED = 2;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = CommandLine.ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  public static void main(String[] args) {
    System.exit(run(args));
  }

  /** Runs one call and returns its exit status. */
  public static int run(String... args) {
    return new CommandLine(new Lethe())
        // An id such as @alice is a subject, not a file of arguments.
        .setExpandAtFiles(false)
        .setExecutionExceptionHandler((failure, command, parsed) -> report(failure))
        .execute(args);
  }

  private static int report(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof LetheException || cause instanceof EmbeddedServerException) {
        Output.note("lethe: " + cause.getMessage());
        return FAILED;
      }
      if (cause instanceof FileSystemException file) {
        String why = cause instanceof NoSuchFileException ? "no such file" : cause.toString();
        Output.note("lethe: " + file.getFile() + ": " + why);
        return FAILED;
      }
    }
    LoggerFactory.getLogger(Lethe.class).error("Unexpected failure", failure);
    return FAILED;
  }
}
