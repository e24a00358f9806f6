package dev.lethe.cli;

import dev.lethe.cli.io.Output;
import dev.lethe.cli.session.Session;
import dev.lethe.cli.session.Target;
import dev.lethe.cli.stack.Consoles;
import dev.lethe.cli.stack.Level;
import dev.lethe.cli.stack.Shutdown;
import dev.lethe.console.Console;
import dev.lethe.jobs.LetheOptions;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code lethe serve}. */
@CommandLine.Command(
    name = "serve",
    header = "Serve the HTTP API, the web console and the MCP server, until stopped.",
    description = "It speaks plain HTTP. Beyond loopback, put a proxy with TLS in front of it.")
final class ServeCommand implements Callable<Integer> {
  @Option(names = "--host", paramLabel = "ADDRESS", description = "In place of lethe.api.host.")
  @Nullable String host;

  @Option(
      names = "--port",
      paramLabel = "PORT",
      description = "In place of lethe.api.port. 0 takes any free one.")
  @Nullable Integer port;

  @Mixin Target target;

  @Override
  public Integer call() {
    try (Session session = target.open(Level.JOB)) {
      Map<String, String> options = new HashMap<>(session.options().toMap());
      if (host != null) {
        options.put(LetheOptions.API_HOST.key(), host);
      }
      if (port != null) {
        options.put(LetheOptions.API_PORT.key(), port.toString());
      }
      try (Console console = Consoles.start(options)) {
        Shutdown.add(console);
        Output.line(out -> out.writeStringField("api", console.url().toString()));
        return session.runUntilStopped();
      }
    }
  }
}
