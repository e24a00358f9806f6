package dev.lethe.cli;

import dev.lethe.cli.io.Output;
import dev.lethe.cli.session.Session;
import dev.lethe.cli.session.Target;
import dev.lethe.cli.stack.Level;
import dev.lethe.core.command.Subject;
import dev.lethe.store.dossier.Dossier;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code lethe footprint}. */
@CommandLine.Command(
    name = "footprint",
    header = "Show where a person's data was copied, as lineage has recorded it.",
    description = "It asks no other store. `lethe erase --dry-run` does.")
final class FootprintCommand implements Callable<Integer> {
  @Mixin SubjectOptions person;

  @Option(
      names = "--from",
      paramLabel = "ID",
      description = "Show only the copies downstream of this memory or record.")
  @Nullable String from;

  @Mixin Target target;

  @Override
  public Integer call() {
    Subject subject = person.subject();
    try (Session session = target.open(Level.DATABASE)) {
      Dossier dossier = Dossier.read(session.store(), subject);
      Output.line(out -> dossier.writeFootprint(out, from));
      return Lethe.OK;
    }
  }
}
