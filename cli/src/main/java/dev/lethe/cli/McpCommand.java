package dev.lethe.cli;

import dev.lethe.cli.session.Session;
import dev.lethe.cli.session.Target;
import dev.lethe.cli.stack.Consoles;
import dev.lethe.cli.stack.Level;
import dev.lethe.console.access.StorePool;
import dev.lethe.console.mcp.Forensics;
import dev.lethe.console.mcp.ForensicsServer;
import dev.lethe.store.Backends;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;

/** {@code lethe mcp}. */
@CommandLine.Command(
    name = "mcp",
    header = "Run the read-only forensics MCP server on standard input and output.",
    description = "It logs each call to standard error, and ends when its input does.")
final class McpCommand implements Callable<Integer> {
  @Mixin Target target;

  @Override
  public Integer call() {
    // With the job, so that other calls can join a stack that this one starts and keeps.
    try (Session session = target.open(Level.JOB)) {
      Backends reader = Consoles.reader(session.options().toMap());
      try (StorePool stores = new StorePool(reader, 1)) {
        Forensics forensics =
            new Forensics(reader, stores, Consoles.auditor(session.options().toMap()));
        new ForensicsServer(forensics).serve(System.in, System.out);
      }
      return Lethe.OK;
    }
  }
}
