package dev.lethe.chaos.check;

import dev.lethe.chaos.rig.Rig;
import dev.lethe.chaos.workload.Listener;
import dev.lethe.chaos.workload.Sent;
import dev.lethe.chaos.workload.Workload;
import dev.lethe.core.IntegrityException;
import dev.lethe.core.certificate.Certificate;
import dev.lethe.core.certificate.Verdict;
import dev.lethe.core.certificate.Verifier;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Outcome;
import dev.lethe.core.command.Position;
import dev.lethe.core.command.Result;
import dev.lethe.core.command.Stage;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.input.InputPartition;
import dev.lethe.core.input.Place;
import dev.lethe.core.merkle.TiledLog;
import dev.lethe.core.note.Checkpoint;
import dev.lethe.core.subject.Pepper;
import dev.lethe.store.Store;
import dev.lethe.store.finality.Erasures;
import dev.lethe.store.keyring.RootNames;
import dev.lethe.store.log.LogTable;
import dev.lethe.store.subject.Memories;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Judges an installation at rest against the seven promises. */
public final class Checker {
  private final Rig rig;
  private final Store store;
  private final Workload workload;
  private final Listener listener;
  private final List<Repair> repairs;
  private final Violations violations = new Violations();
  private final Replay replay;

  public Checker(Rig rig, Store store, Workload workload, Listener listener, List<Repair> repairs) {
    this.rig = rig;
    this.store = store;
    this.workload = workload;
    this.listener = listener;
    this.repairs = repairs;
    replay = new Replay(workload.sent(), repairs, violations);
  }

  public Violations check() throws IOException {
    TiledLog log = store.log().read(store.log().latest().orElseThrow());
    checkHistory(log);
    log.forEach(0, log.checkpoint().size(), replay::accept);
    checkEveryRecordIsLogged();
    checkResults();
    replay.people.values().forEach(this::checkReadable);
    checkKeys();
    checkCertificates();
    new Remains(rig, store, violations).check(replay);
    return violations;
  }

  /** Says how much there was to check. */
  public String scope() {
    return "%d records, %d people, %d erasures, %d signed checkpoints"
        .formatted(
            workload.sent().size(),
            replay.people.size(),
            replay.erasures.size(),
            rig.checkpoints().size());
  }

  private void checkHistory(TiledLog log) {
    Set<String> seen = rig.checkpoints();
    violations.require(!seen.isEmpty(), Promise.ONE_HISTORY, "no checkpoint was witnessed");
    try {
      log.verifyAll(done -> {});
      for (String note : seen) {
        log.verifyExtends(Checkpoint.verify(note, store.backends().verifierKeys()));
      }
    } catch (IntegrityException e) {
      violations.add(Promise.ONE_HISTORY, "forked: " + e.getMessage());
    }
    Pepper pepper = store.pepper();
    List<LogTable.Row> rows = store.db().get(tx -> LogTable.read(tx, pepper, 0, Integer.MAX_VALUE));
    violations.require(
        rows.stream().allMatch(row -> LogTable.matches(row, log))
            && rows.get(rows.size() - 1).end() == log.checkpoint().size(),
        Promise.ONE_HISTORY,
        "the committed log is not the signed one");
  }

  /** A topic that is deleted takes its unread end with it, and nothing before that. */
  private void checkEveryRecordIsLogged() {
    Map<Object, Long> lastRead = new HashMap<>();
    replay
        .answers
        .keySet()
        .forEach(at -> lastRead.merge(partition(at), at.place().offset(), Math::max));
    for (Sent.Spot spot : workload.sent().keySet()) {
      boolean deleted =
          !workload.isCurrent(spot)
              && spot.place().offset() > lastRead.getOrDefault(partition(spot), -1L);
      violations.require(
          deleted || replay.answers.containsKey(spot),
          Promise.NOTHING_LOST,
          "lost: " + spot + " has no entry");
    }
  }

  private void checkResults() {
    Map<UUID, List<Result>> byTicket =
        listener.results().stream()
            .filter(result -> result.ticket() != null)
            .collect(Collectors.groupingBy(Result::ticket));
    Set<Position> ticketless =
        listener.results().stream()
            .filter(result -> result.ticket() == null)
            .map(Result::position)
            .collect(Collectors.toSet());
    for (Replay.Answer answer : replay.answers.values()) {
      if (answer.entry() instanceof Entry.Rejected || answer.sent().command().isEmpty()) {
        continue;
      }
      Command command = answer.sent().command().get();
      List<Result> results = byTicket.getOrDefault(command.header().ticket(), List.of());
      // A restore makes results from the log, which has no tickets.
      boolean rebuilt =
          !(answer.entry() instanceof Entry.Stored)
              && ticketless.contains(answer.sent().spot().place().position(store.policy().topics()))
              && repairs.stream()
                  .anyMatch(r -> r.reported() <= answer.index() && answer.index() < r.logSize());
      violations.require(
          rebuilt || results.isEmpty() == answer.entry() instanceof Entry.Stored,
          Promise.NOTHING_LOST,
          "entry " + answer.index() + " has " + results.size() + " results");
    }
    for (Result result : listener.results()) {
      if (result.outcome() == Outcome.ERASED) {
        Replay.Erasure erasure = replay.erasures.get(result.certificate());
        violations.require(
            erasure != null
                && erasure
                    .sent()
                    .spot()
                    .place()
                    .position(store.policy().topics())
                    .equals(result.position()),
            Promise.HONEST_CERTIFICATES,
            "a result names entry " + result.certificate() + ", which is not its erasure");
      }
    }
  }

  private void checkReadable(Person person) {
    try {
      Optional<List<Memory>> read =
          Memories.recallUnchecked(store, person.subject)
              .map(versions -> versions.stream().map(Memories.Version::memory).toList());
      if (person.erased) {
        violations.require(
            read.isEmpty(),
            Promise.STAYS_ERASED,
            "revived: " + person.subject.id() + " can be read");
        return;
      }
      List<Memory> expected = person.life().memories();
      violations.require(
          read.equals(Optional.of(expected)),
          Promise.NOTHING_LOST,
          "%s reads %s, and should read %s"
              .formatted(person.subject.id(), read.map(Checker::texts), texts(expected)));
    } catch (IntegrityException e) {
      violations.add(Promise.NOTHING_LOST, person.subject.id() + ": " + e.getMessage());
    }
  }

  /** A key that is gone without an entry shows in {@link #checkReadable}. This is the reverse. */
  private void checkKeys() {
    for (Map.Entry<Long, Replay.Erasure> erasure : replay.erasures.entrySet()) {
      byte[] ref = store.pepper().identify(erasure.getValue().person().subject).ref().bytes();
      String sql = "SELECT count(*) FROM lethe.keyring WHERE owner = ? AND generation <= ?";
      violations.require(
          store.db().get(tx -> tx.number(sql, ref, erasure.getValue().generation())) == 0,
          Promise.ONE_TRANSACTION,
          "erasure " + erasure.getKey() + " is logged, and its key is still there");
    }
    long logged = replay.people.values().stream().filter(person -> person.erased).count();
    long marked =
        store.db().get(tx -> tx.number("SELECT count(*) FROM lethe.subjects WHERE erased"));
    violations.require(
        logged == marked,
        Promise.ONE_TRANSACTION,
        "the log has " + logged + " people erased, and the database " + marked);
  }

  private void checkCertificates() {
    Erasures erasures = new Erasures(store);
    Map<InputPartition, Long> starts = store.kafka().starts(store.kafka().layout().partitions());
    Map<Long, List<String>> rootsAtFinal = listener.rootsAtFinal();
    List<String> rootsNow = store.vault().roots();
    for (Erasures.Status status : erasures.statuses(List.copyOf(replay.erasures.keySet()))) {
      Replay.Erasure erasure = replay.erasures.get(status.index());
      String name = "erasure " + status.index();
      if (status.stage() != Stage.FINAL) {
        violations.add(Promise.UNRECOVERABLE, name + " waits for " + status.blockedBy());
        continue;
      }
      Verdict.Finality finality =
          Verifier.verify(
                  Certificate.parse(erasures.certificate(status).toJson()),
                  store.backends().verifierKeys(),
                  erasure.person().subject.id())
              .finality();
      violations.require(
          rootsAtFinal.getOrDefault(status.index(), rootsNow).stream()
              .allMatch(root -> RootNames.number(root) >= finality.rotation()),
          Promise.HONEST_CERTIFICATES,
          name + " was called final while the vault had an earlier root");
      for (Sent clear : clearBefore(erasure)) {
        Place place = clear.spot().place();
        violations.require(
            finality.input().equals(Entry.Final.INPUT_NOT_SERVED)
                && (!workload.isCurrent(clear.spot())
                    || place.offset() < starts.get(place.partition())),
            Promise.HONEST_CERTIFICATES,
            name + " says its input is " + finality.input() + ", despite " + clear.spot());
      }
    }
  }

  private List<Sent> clearBefore(Replay.Erasure erasure) {
    return Stream.concat(
            Stream.of(erasure.sent()),
            erasure.person().life(erasure.generation()).writes.values().stream())
        .filter(sent -> !sent.sealed())
        .toList();
  }

  private static Object partition(Sent.Spot spot) {
    return List.of(spot.topicId(), spot.place().partition());
  }

  private static List<String> texts(List<Memory> memories) {
    return memories.stream().map(Memory::text).toList();
  }
}
