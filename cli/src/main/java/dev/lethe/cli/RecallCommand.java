package dev.lethe.cli;

import dev.lethe.cli.stack.Level;
import dev.lethe.core.command.Subject;
import dev.lethe.store.subject.Memories;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;

/** {@code lethe recall}. */
@CommandLine.Command(
    name = "recall",
    header = "Print a person's memories as JSON lines, oldest first.",
    description = "Exits with 1, and prints no line, if the person is erased.")
final class RecallCommand implements Callable<Integer> {
  @Mixin SubjectOptions person;
  @Mixin Target target;

  @Override
  public Integer call() {
    Subject subject = person.subject();
    try (Session session = target.open(Level.DATABASE)) {
      Optional<List<Memories.Version>> memories = Memories.recall(session.store(), subject);
      if (memories.isEmpty()) {
        Output.note("This subject is erased.");
        return Lethe.NO;
      }
      if (memories.get().isEmpty()) {
        Output.note("No memories are held for this subject.");
      }
      Output.lines(memories.get().stream().map(RecallCommand::fields).toList());
      return Lethe.OK;
    }
  }

  private static Output.Fields fields(Memories.Version version) {
    return out -> {
      version.memory().writeFields(out);
      out.writeStringField("time", version.time().toString());
    };
  }
}
