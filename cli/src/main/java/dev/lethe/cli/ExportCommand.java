package dev.lethe.cli;

import dev.lethe.cli.io.Output;
import dev.lethe.cli.session.Session;
import dev.lethe.cli.session.Target;
import dev.lethe.cli.stack.Level;
import dev.lethe.core.command.Result;
import dev.lethe.core.command.Subject;
import dev.lethe.store.dossier.Export;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;

/** {@code lethe export}. */
@CommandLine.Command(
    name = "export",
    header = "Print all that is held about a person, as one JSON object.",
    description = "The export is logged first, so the job must be running.")
final class ExportCommand implements Callable<Integer> {
  @Mixin SubjectOptions person;
  @Mixin Target target;

  @Override
  public Integer call() {
    Subject subject = person.subject();
    try (Session session = target.open(Level.JOB)) {

      Result logged = session.await(session.client().send(Export.announcement(subject)));
      Output.line(new Export(session.store(), subject, logged)::writeFields);
      return Lethe.OK;
    }
  }
}
