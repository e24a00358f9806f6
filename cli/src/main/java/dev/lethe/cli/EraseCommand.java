package dev.lethe.cli;

import dev.lethe.cli.io.Output;
import dev.lethe.cli.session.Answer;
import dev.lethe.cli.session.Finality;
import dev.lethe.cli.session.Session;
import dev.lethe.cli.session.Target;
import dev.lethe.cli.stack.Level;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Header;
import dev.lethe.core.command.Outcome;
import dev.lethe.store.Store;
import dev.lethe.store.dossier.Preview;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code lethe erase}. */
@CommandLine.Command(
    name = "erase",
    header = "Erase one person, and save the certificate.",
    description = "If this call started the stack, it takes the erasure to `final` before it ends.")
final class EraseCommand implements Callable<Integer> {
  @Mixin SubjectOptions person;

  @Option(
      names = "--id",
      paramLabel = "ID",
      description = "The request's id. A repeat with the same id erases nothing more.")
  @Nullable String id;

  @Option(
      names = "--basis",
      paramLabel = "BASIS",
      description = "The legal basis, such as gdpr-17.")
  String basis = Header.UNSPECIFIED;

  @Option(
      names = "--purpose",
      paramLabel = "NAME",
      description = "Erase only the memories with this purpose. May be repeated.")
  List<String> purposes = new ArrayList<>();

  @Option(names = "--dry-run", description = "Say what would be erased, and change nothing.")
  boolean dryRun;

  @Mixin Target target;

  @Override
  public Integer call() {
    Command.Erase erase =
        new Command.Erase(new Header(person.subject(), id, null, basis, null), purposes);
    if (dryRun) {
      return preview(erase);
    }
    try (Session session = target.open(Level.JOB)) {

      Answer answer = session.await(Answer.of(0, erase, session.client()::send));
      try {
        Finality.finishCall(session);
      } finally {
        answer.print(session, person.subject());
      }
      return answer.outcome() == Outcome.REJECTED ? Lethe.NO : Lethe.OK;
    }
  }

  private int preview(Command.Erase erase) {
    try (Session session = target.open(Level.DATABASE)) {
      Store store = session.store();
      Output.line(Preview.read(store, erase).askStores(store.backends(), Preview.PATIENCE));
      return Lethe.OK;
    }
  }
}
