package dev.lethe.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.cli.io.Output;
import dev.lethe.cli.session.Session;
import dev.lethe.cli.session.Target;
import dev.lethe.cli.stack.Level;
import dev.lethe.store.Head;
import dev.lethe.store.Store;
import dev.lethe.store.finality.Destruction;
import dev.lethe.store.finality.Erasures;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Mixin;

/** {@code lethe destroy}. */
@CommandLine.Command(
    name = "destroy",
    header = "Erase everyone, by destroying the root keys. This cannot be undone.",
    description =
        "Asks you to type a sentence first. If the certificate is not final yet, run it again later.")
final class DestroyCommand implements Callable<Integer> {
  @Mixin Target target;

  @Override
  public Integer call() throws IOException {
    try (Session session = target.open(Level.SERVERS)) {
      Store store = session.store();
      if (!store.db().get(Head::read).condition().equals(Head.DESTROYED)
          && !isConfirmed(store.policy().origin())) {
        Output.note("That is not the sentence. Nothing was destroyed.");
        return Lethe.FAILED;
      }
      Destruction.Outcome outcome = Destruction.run(store);
      Erasures erasures = new Erasures(store);
      Erasures.Status status = erasures.status(outcome.index());
      Path certificate = session.save(erasures, status);
      Output.line(
          out -> {
            out.writeStringField("outcome", "destroyed");
            out.writeStringField("stage", status.stage().wire());
            Output.optional(out, "blockedBy", outcome.blockedBy());
            out.writeStringField("certificate", certificate.toString());
          });
      return Lethe.OK;
    }
  }

  private static boolean isConfirmed(String origin) throws IOException {
    String sentence = "destroy " + origin;
    Output.note("This makes every memory of every person unreadable for good, in all backups too.");
    Output.note("To go on, type: " + sentence);
    String typed = new BufferedReader(new InputStreamReader(System.in, UTF_8)).readLine();
    return typed != null && typed.strip().equals(sentence);
  }
}
