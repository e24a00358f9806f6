package dev.lethe.cli;

import dev.lethe.cli.io.Output;
import dev.lethe.cli.session.Session;
import dev.lethe.cli.session.Target;
import dev.lethe.cli.stack.Consoles;
import dev.lethe.cli.stack.Level;
import dev.lethe.cli.stack.Shutdown;
import dev.lethe.console.proxy.EgressProxy;
import dev.lethe.console.proxy.RestrictedHosts;
import dev.lethe.core.command.Subject;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code lethe proxy}. */
@CommandLine.Command(
    name = "proxy",
    header = "Run a forward HTTP proxy that keeps personal data from restricted hosts.",
    description = "It asks for no login, so let only your agents reach it.")
final class ProxyCommand implements Callable<Integer> {
  @Option(names = "--host", paramLabel = "ADDRESS", description = "Default: ${DEFAULT-VALUE}.")
  String host = "127.0.0.1";

  @Option(
      names = "--port",
      paramLabel = "PORT",
      required = true,
      description = "0 takes any free one.")
  int port;

  @Option(
      names = "--restrict",
      paramLabel = "HOST",
      required = true,
      split = ",",
      description = "A host with its subdomains, or * for all. May be repeated.")
  List<String> restricted = new ArrayList<>();

  @Option(
      names = "--subject",
      paramLabel = "ID",
      description = "Look for this person's registered values in every request. May be repeated.")
  List<String> subjects = new ArrayList<>();

  @Option(names = "--tenant", paramLabel = "TENANT", description = "The subjects' tenant.")
  String tenant = "";

  @Option(names = "--tls", description = "Send requests on to restricted hosts over TLS.")
  boolean tls;

  @Mixin Target target;

  @Override
  public Integer call() {
    List<String> ids = subjects.stream().map(id -> Subject.of(tenant, id).id()).toList();
    EgressProxy.Settings settings =
        new EgressProxy.Settings(host, port, new RestrictedHosts(restricted), ids, tenant, tls);
    try (Session session = target.open(Level.JOB);
        EgressProxy proxy = new EgressProxy(Consoles.reader(session.options().toMap()), settings)) {
      Shutdown.add(proxy);
      Output.line(out -> out.writeStringField("proxy", proxy.url().toString()));
      return session.runUntilStopped();
    }
  }
}
