package dev.lethe.cli;

import dev.lethe.cli.io.Output;
import dev.lethe.cli.session.Session;
import dev.lethe.cli.session.Target;
import dev.lethe.cli.stack.Level;
import dev.lethe.core.command.Json;
import dev.lethe.core.command.Subject;
import dev.lethe.store.Installation;
import dev.lethe.store.subject.Memories;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;

/** {@code lethe recall}. */
@CommandLine.Command(
    name = "recall",
    header = "Print a person's memories as JSON lines, oldest first.",
    description = "Exits with 1, and prints no line, if the person is erased or restricted.")
final class RecallCommand implements Callable<Integer> {
  @Mixin SubjectOptions person;
  @Mixin Target target;

  @Override
  public Integer call() {
    Subject subject = person.subject();
    try (Session session = target.open(Level.DATABASE)) {
      Installation.checkCurrent(session.store());
      Memories.Reading reading = Memories.read(session.store(), subject, null);
      if (reading.access() != Memories.Access.OPEN) {
        Output.note(
            reading.access() == Memories.Access.ERASED
                ? "This subject is erased."
                : "This subject is restricted.");
        return Lethe.NO;
      }
      if (reading.versions().isEmpty()) {
        Output.note("No memories that can be read are held for this subject.");
      }
      Output.lines(reading.versions().stream().map(RecallCommand::fields).toList());
      return Lethe.OK;
    }
  }

  private static Json.Fields fields(Memories.Version version) {
    return out -> {
      version.memory().writeFields(out);
      out.writeStringField("time", version.time().toString());
    };
  }
}
