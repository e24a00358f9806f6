package dev.lethe.cli;

import dev.lethe.cli.stack.Shutdown;
import java.util.Objects;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The entry point. */
@CommandLine.Command(
    name = "lethe",
    versionProvider = Lethe.Version.class,
    header = "Provable erasure for AI agent memory.",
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

  @Option(names = "--version", versionHelp = true, description = "Show the release.")
  boolean version;

  public static void main(String[] args) {
    Shutdown.handleSignals();
    Shutdown.exit(run(args));
  }

  /** Runs one call and returns its exit status. */
  public static int run(String... args) {
    return new CommandLine(new Lethe())
        // An id such as @alice is a subject, not a file of arguments.
        .setExpandAtFiles(false)
        .setExecutionExceptionHandler((failure, command, parsed) -> Failures.report(failure))
        .setParameterExceptionHandler((wrong, given) -> Failures.reportUsage(wrong))
        .execute(args);
  }

  /** The release, from the jar's manifest. */
  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      String release = Lethe.class.getPackage().getImplementationVersion();
      return new String[] {"lethe " + Objects.requireNonNullElse(release, "(not packaged)")};
    }
  }
}
