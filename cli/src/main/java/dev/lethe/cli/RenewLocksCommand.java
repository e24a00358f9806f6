package dev.lethe.cli;

import dev.lethe.cli.io.Output;
import dev.lethe.cli.stack.YamlOptions;
import dev.lethe.core.LetheException;
import dev.lethe.jobs.ConfiguredBackends;
import dev.lethe.store.Backends;
import dev.lethe.store.objects.ObjectStore;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** {@code lethe renew-locks}. */
@CommandLine.Command(
    name = "renew-locks",
    header = "Lock the log's and the exports' objects for lethe.aws.lock-retention from today.",
    description =
        "It shortens no lock, is safe beside the job, and can be repeated. A compliance lock cannot be undone.")
final class RenewLocksCommand implements Callable<Integer> {
  @Option(
      names = "--config",
      required = true,
      paramLabel = "FILE",
      description = "A YAML file of lethe.* options that names real services.")
  Path config;

  @Override
  public Integer call() {
    Backends backends = new ConfiguredBackends(YamlOptions.read(config));
    // The pepper's name sorts last among the exports. The monitor watches its lock, and so sees a
    // renewal only once it is complete.
    List<Boolean> locked = List.of(renew(backends.anchorStore()), renew(backends.exportStore()));
    if (!locked.contains(true)) {
      throw new LetheException("the log and the exports are in folders, which have no locks");
    }
    return Lethe.OK;
  }

  private static boolean renew(ObjectStore objects) {
    try (objects) {
      Optional<ObjectStore.Renewal> done = objects.renewLocks();
      done.ifPresent(
          renewal ->
              Output.line(
                  out -> {
                    out.writeStringField("location", objects.toString());
                    out.writeNumberField("versions", renewal.versions());
                    out.writeNumberField("renewed", renewal.renewed());
                    out.writeStringField("until", renewal.until().toString());
                  }));
      return done.isPresent();
    }
  }
}
