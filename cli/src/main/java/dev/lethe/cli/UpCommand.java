package dev.lethe.cli;

import dev.lethe.cli.io.Output;
import dev.lethe.cli.stack.DataFolder;
import dev.lethe.cli.stack.EmbeddedStack;
import dev.lethe.cli.stack.Lease;
import dev.lethe.cli.stack.Level;
import dev.lethe.core.LetheException;
import dev.lethe.jobs.LetheOptions;
import dev.lethe.store.Pause;
import java.net.BindException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.Callable;
import org.apache.flink.util.ExceptionUtils;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** {@code lethe up}. */
@CommandLine.Command(
    name = "up",
    header =
        "Run Kafka, PostgreSQL, the Flink job and the HTTP API on this machine, until stopped.",
    description =
        "Everything listens on loopback only. When it is ready, it writes DIR/endpoints.json.")
final class UpCommand implements Callable<Integer> {
  private static final int KAFKA_PORT = 9092;
  private static final int FLINK_PORT = 8081;

  @Option(
      names = "--data",
      required = true,
      paramLabel = "DIR",
      description = "Where everything is kept.")
  Path data;

  @Option(
      names = "--free-ports",
      description = "Take any free ports instead of 9092, 8081 and 8080.")
  boolean freePorts;

  @Override
  public Integer call() {
    DataFolder folder = new DataFolder(data);
    EmbeddedStack.Settings settings =
        new EmbeddedStack.Settings(
            freePorts ? 0 : KAFKA_PORT,
            freePorts ? 0 : FLINK_PORT,
            true,
            freePorts ? Map.of(LetheOptions.API_PORT.key(), "0") : Map.of());
    try (Lease lease = start(folder, settings)) {
      Output.line(
          out -> {
            for (Map.Entry<String, String> endpoint : lease.stack().endpoints().entrySet()) {
              out.writeStringField(endpoint.getKey(), endpoint.getValue());
            }
          });
      Output.note(
          "Lethe is up. Open %s, and sign in with the token in %s. Stop it with Ctrl-C."
              .formatted(lease.stack().endpoints().get("api"), folder.tokens().resolve("admin")));
      while (true) {
        lease.checkJob();
        Pause.sleep(Duration.ofMillis(500));
      }
    }
  }

  private Lease start(DataFolder folder, EmbeddedStack.Settings settings) {
    try {
      return Lease.exclusive(folder, Level.JOB, settings);
    } catch (RuntimeException e) {
      if (freePorts || ExceptionUtils.findThrowable(e, BindException.class).isEmpty()) {
        throw e;
      }
      throw new LetheException(
          "a port is in use: Kafka needs 9092, the Flink UI 8081, and the API 8080 or lethe.api.port."
              + " Stop the program that has it, or add --free-ports",
          e);
    }
  }
}
