package dev.lethe.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.lethe.cli.session.Finality;
import dev.lethe.cli.session.Session;
import dev.lethe.cli.stack.DataFolder;
import dev.lethe.cli.stack.EmbeddedStack;
import dev.lethe.cli.stack.Lease;
import dev.lethe.cli.stack.Snapshot;
import dev.lethe.client.LetheClient;
import dev.lethe.core.IntegrityException;
import dev.lethe.core.LetheException;
import dev.lethe.core.certificate.Certificate;
import dev.lethe.core.certificate.Verdict;
import dev.lethe.core.certificate.Verifier;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Outcome;
import dev.lethe.core.command.Result;
import dev.lethe.core.command.Stage;
import dev.lethe.core.command.Subject;
import dev.lethe.core.note.VerifierKey;
import dev.lethe.jobs.ConfiguredBackends;
import dev.lethe.jobs.LetheOptions;
import dev.lethe.store.Backends;
import dev.lethe.store.HaltException;
import dev.lethe.store.Store;
import dev.lethe.store.finality.Erasures;
import dev.lethe.store.finality.Rotation;
import dev.lethe.store.subject.Memories;
import java.io.IOException;
import java.nio.file.Files;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine;

/** {@code lethe demo}. Every line that it prints reports a check that it has just made. */
@CommandLine.Command(
    name = "demo",
    header = "Remember, erase, prove and verify on a throw-away stack, explaining each step.",
    description = "It needs no setup, uses loopback only, and deletes its data when it ends.",
    subcommands = InversionDemoCommand.class)
final class DemoCommand implements Callable<Integer> {
  private static final Subject ALICE = Subject.of("alice@example.com");
  private static final Subject BOB = Subject.of("bob@example.com");
  private static final Subject CAROL = Subject.of("carol@example.com");
  private static final List<Command> MEMORIES =
      List.of(
          remember(ALICE, "Allergic to peanuts"),
          remember(ALICE, "Moving to Lisbon in May"),
          remember(BOB, "Prefers a window seat"),
          remember(CAROL, "Is learning the cello"));

  private int step;

  @Override
  public Integer call() throws IOException, SQLException {
    step("Start Kafka, PostgreSQL and the Flink job");
    DataFolder folder = new DataFolder(Files.createTempDirectory("lethe-demo"));
    // Rotations come only when asked for, so that the time before `final` can be shown.
    Map<String, String> options = Map.of(LetheOptions.ROTATION_INTERVAL.key(), "1 d");
    Lease lease = Lease.throwAway(folder, new EmbeddedStack.Settings(0, 0, false, options));
    try (Session session = Session.on(lease, folder.certificates())) {
      LetheClient client = session.client();
      Finality.awaitRotation(session, session.store().db().getExclusive(Rotation::request));

      step("Remember: each memory is encrypted under its person's own key");
      MEMORIES.stream().map(client::sendInOrder).toList().forEach(session::await);
      Stream.of(ALICE, BOB, CAROL)
          .forEach(person -> show(person, Memories.recall(session.store(), person), true));

      step("Back the database up");
      erase(session, client, backUp(session.store(), lease));
    }
    return Lethe.OK;
  }

  private void erase(Session session, LetheClient client, Backends backup) {
    Store store = session.store();
    step("Erase " + ALICE.id());
    Result result = session.await(client.send(Command.erase(ALICE).withBasis("gdpr-17")));
    long index = requireNonNull(result.certificate());
    say(
        "%s: %d memories; log entry %d is %s"
            .formatted(
                result.outcome().wire(),
                result.memories(),
                index,
                new Erasures(store).status(index).stage().wire()));
    Stream.of(ALICE, BOB, CAROL)
        .forEach(person -> show(person, Memories.recall(store, person), !person.equals(ALICE)));
    Result late = session.await(client.send(remember(ALICE, "A late write")));
    check(late.outcome() == Outcome.REFUSED, "a late write about her is " + late.outcome().wire());

    step("Open the backup with the vault's keys: deleting a key's row was not enough");
    show(ALICE, readAlice(backup), true);

    step("Rotate the keyring and destroy the old root");
    Finality.await(session);
    Erasures erasures = new Erasures(store);
    Erasures.Status status = erasures.status(index);
    check(status.stage() == Stage.FINAL, "the erasure is " + status.stage().wire());

    step("Open the backup again");
    expectFailure(
        () -> readAlice(backup),
        HaltException.class,
        "it does not open: its root key is destroyed");
    show(BOB, Memories.recall(store, BOB), true);

    step("Verify the certificate offline, with the log's public key alone");
    verify(erasures.certificate(status), store.backends().verifierKeys());
  }

  private void verify(Certificate certificate, List<VerifierKey> keys) {
    Verdict verdict = Verifier.verify(Certificate.parse(certificate.toJson()), keys, ALICE.id());
    say(
        "valid: %s, %d memories of %s, basis %s"
            .formatted(verdict.stage(), verdict.memories(), ALICE.id(), verdict.basis()));

    step("Change the certificate's count of memories, and verify it again");
    Certificate.Entry real = certificate.entries().get(0);
    byte[] changed =
        new String(real.entry(), UTF_8).replace("\"memories\":2", "\"memories\":9").getBytes(UTF_8);
    Certificate forged =
        new Certificate(
            certificate.subjectSalt(),
            certificate.checkpoint(),
            List.of(new Certificate.Entry(real.index(), changed, real.proof())));
    expectFailure(
        () -> Verifier.verify(forged, keys, ALICE.id()),
        IntegrityException.class,
        "not valid: the entry is not in the signed log");
  }

  private static Backends backUp(Store live, Lease lease) throws SQLException, IOException {
    Map<String, String> options = new HashMap<>(lease.options());
    options.put(LetheOptions.DATABASE_URL.key(), lease.stack().postgres().createDatabase("backup"));
    Backends backup = new ConfiguredBackends(options);
    Snapshot.take(live.backends()).restoreInto(backup);
    return backup;
  }

  private static Optional<List<Memories.Version>> readAlice(Backends backup) {
    try (Store store = new Store(backup)) {
      return Memories.recallUnchecked(store, ALICE);
    }
  }

  private static Command remember(Subject person, String text) {
    return Command.write(person, Memory.ofText(text)).withBasis("consent");
  }

  private static void show(
      Subject person, Optional<List<Memories.Version>> memories, boolean expected) {
    String texts =
        memories
            .map(
                all ->
                    all.stream()
                        .map(v -> "\"" + v.memory().text() + "\"")
                        .collect(Collectors.joining(", ")))
            .orElse("the read fails: erased");
    check(
        memories.filter(all -> !all.isEmpty()).isPresent() == expected, person.id() + ": " + texts);
  }

  private static void expectFailure(
      Runnable attempt, Class<? extends LetheException> expected, String text) {
    try {
      attempt.run();
    } catch (LetheException e) {
      check(expected.isInstance(e), expected.isInstance(e) ? text : e.toString());
      return;
    }
    check(false, "it worked");
  }

  static void check(boolean asPromised, String text) {
    if (!asPromised) {
      throw new LetheException("the demo met something that should not happen: " + text);
    }
    say(text);
  }

  void step(String title) {
    System.out.println(++step + ". " + title);
  }

  static void say(String text) {
    System.out.println("     " + text);
  }
}
