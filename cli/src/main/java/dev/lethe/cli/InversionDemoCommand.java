package dev.lethe.cli;

import static dev.lethe.cli.DemoCommand.check;
import static dev.lethe.cli.DemoCommand.say;
import static java.util.Objects.requireNonNull;

import dev.lethe.cli.io.ModelProgress;
import dev.lethe.cli.session.Finality;
import dev.lethe.cli.session.Session;
import dev.lethe.cli.stack.DataFolder;
import dev.lethe.cli.stack.EmbeddedStack;
import dev.lethe.cli.stack.Lease;
import dev.lethe.client.LetheClient;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Result;
import dev.lethe.core.command.Stage;
import dev.lethe.core.command.Subject;
import dev.lethe.core.command.Verb;
import dev.lethe.core.entry.Finding;
import dev.lethe.inference.Embedder;
import dev.lethe.inference.Inversion;
import dev.lethe.inference.Inverter;
import dev.lethe.inference.SearchInverter;
import dev.lethe.store.finality.Erasures;
import dev.lethe.store.subject.Memories;
import dev.lethe.store.subject.Standing;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.ParentCommand;

/** {@code lethe demo inversion}. */
@CommandLine.Command(
    name = "inversion",
    header = "Recover a name from a stored vector, erase the person, and try again.",
    description = "The first run downloads " + Embedder.DEFAULT_MODEL + " (90 MB).")
final class InversionDemoCommand implements Callable<Integer> {
  private static final Subject PERSON = Subject.of("customer-1207");
  private static final String NAME = "Yuki Morimoto";
  private static final String TEXT = NAME + " prefers window seats.";

  @ParentCommand DemoCommand demo;

  @Override
  public Integer call() throws IOException, InterruptedException {
    demo.step("Load the embedding model, and start Kafka, PostgreSQL and the Flink job");
    try (ModelProgress progress = new ModelProgress();
        Embedder embedder = Embedder.load(Embedder.DEFAULT_MODEL, progress);
        Inverter inverter = SearchInverter.create(embedder, progress);
        Session session = start()) {
      LetheClient client = session.client();
      remember(session, client, inverter);

      demo.step("Have the job probe her. It logs a score, and never the text");
      show(probe(session, client), Finding.MEASURED);

      demo.step("Erase her, rotate the keyring and destroy the old root");
      Result erased = session.await(client.send(Command.erase(PERSON).withBasis("gdpr-17")));
      Finality.await(session);
      Stage stage =
          new Erasures(session.store()).status(requireNonNull(erased.certificate())).stage();
      check(stage == Stage.FINAL, "the erasure is " + stage.wire());

      demo.step("Probe again, with a backup of her vector and keys, and every key in the vault");
      Finding after = probe(session, client);
      Finding.Attempt attempt = requireNonNull(after.attempt());
      say(
          "ciphertexts found: %d; wrapped keys of hers tried: %d"
              .formatted(attempt.ciphertexts(), attempt.keys()));
      show(after, Finding.NOTHING_OPENED);
    }
    return Lethe.OK;
  }

  private static Session start() throws IOException {
    DataFolder folder = new DataFolder(Files.createTempDirectory("lethe-demo"));
    Lease lease = Lease.throwAway(folder, EmbeddedStack.Settings.FOR_A_CALL);
    return Session.on(lease, folder.certificates());
  }

  private void remember(Session session, LetheClient client, Inverter inverter)
      throws InterruptedException {
    demo.step("Remember a sentence as a vector alone, as if its text had been deleted");
    float[] vector = inverter.embedder().embed(List.of(TEXT)).get(0);
    session.await(client.send(Command.write(PERSON, Memory.ofEmbedding(vector))));
    Memory stored = Memories.recall(session.store(), PERSON).orElseThrow().get(0).memory();
    float[] read = requireNonNull(stored.vector());
    check(
        stored.text() == null,
        String.format(
            Locale.ROOT,
            "%s: no text, and %d numbers: %.4f, %.4f, ...",
            PERSON.id(),
            read.length,
            read[0],
            read[1]));

    demo.step("Search for a text that has this vector");
    Inversion found = inverter.invert(read, inverter.defaultBudget());
    check(
        found.text().toLowerCase(Locale.ROOT).contains(NAME.toLowerCase(Locale.ROOT)),
        String.format(Locale.ROOT, "\"%s\" (cosine %.4f)", found.text(), found.cosine()));
  }

  private static Finding probe(Session session, LetheClient client) {
    session.await(client.send(Command.order(Verb.PROBE, PERSON)));
    Finality.awaitProbes(session);
    return Standing.of(session.store(), PERSON).probes().last().orElseThrow();
  }

  private static void show(Finding finding, String expected) {
    Finding.Scores scores = finding.scores();
    check(
        finding.outcome().equals(expected) && scores != null,
        finding.outcome()
            + (scores == null
                ? ": " + finding.cause()
                : ": score " + scores.score() + ", against " + scores.control() + " for noise"));
  }
}
