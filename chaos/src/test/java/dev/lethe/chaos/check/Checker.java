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
import dev.lethe.core.command.Outcome;
import dev.lethe.core.command.Position;
import dev.lethe.core.command.Result;
import dev.lethe.core.command.Stage;
import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.input.InputPartition;
import dev.lethe.core.input.Place;
import dev.lethe.core.merkle.TiledLog;
import dev.lethe.core.note.Checkpoint;
import dev.lethe.core.subject.Pepper;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.Store;
import dev.lethe.store.finality.Erasures;
import dev.lethe.store.keyring.RootNames;
import dev.lethe.store.log.LogTable;
import dev.lethe.store.model.Model;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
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
  private final Map<String, Integer> types = new TreeMap<>();

  public Checker(Rig rig, Store store, Workload workload, Listener listener, List<Repair> repairs) {
    this.rig = rig;
    this.store = store;
    this.workload = workload;
    this.listener = listener;
    this.repairs = repairs;
    replay = new Replay(store.pepper(), workload.sent(), repairs, violations);
  }

  public Violations check() throws IOException {
    TiledLog log = store.log().read(store.log().latest().orElseThrow());
    checkHistory(log);
    log.forEach(0, log.checkpoint().size(), replay::accept);
    log.forEach(
        0,
        log.checkpoint().size(),
        (bytes, index) ->
            types.merge(Entries.decode(bytes).getClass().getSimpleName(), 1, Integer::sum));
    checkEveryRecordIsLogged();
    checkResults();
    replay.model.checkReads(store);
    replay.model.checkExpiries(store);
    checkKeys();
    checkCertificates();
    new Remains(rig, store, violations).check(replay.model);
    return violations;
  }

  /** Says how much there was to check. */
  public String scope() {
    return "%d records, %d people, %d erasures, %d signed checkpoints, and entries %s"
        .formatted(
            workload.sent().size(),
            replay.model.people(),
            replay.model.erasures.size(),
            rig.checkpoints().size(),
            types);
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
        Model.Erasure erasure = replay.model.erasures.get(result.certificate());
        violations.require(
            erasure != null
                && replay
                    .source(erasure.input())
                    .spot()
                    .place()
                    .position(store.policy().topics())
                    .equals(result.position()),
            Promise.HONEST_CERTIFICATES,
            "a result names entry " + result.certificate() + ", which is not its erasure");
      }
    }
  }

  /** A key that is gone without an entry shows in the reads. This is the reverse. */
  private void checkKeys() {
    String sql = "SELECT count(*) FROM lethe.keyring WHERE owner = ? AND generation < ?";
    replay.model.erasures.forEach(
        (index, erasure) -> {
          if (erasure.entry() instanceof Entry.Erased whole) {
            for (Ref id : whole.person()) {
              violations.require(
                  store.db().get(tx -> tx.number(sql, id.bytes(), whole.generation())) == 0,
                  Promise.ONE_TRANSACTION,
                  "erasure " + index + " is logged, and its key is still there");
            }
          }
        });
    long logged = replay.model.erased();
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
    for (Erasures.Status status : erasures.statuses(List.copyOf(replay.model.erasures.keySet()))) {
      Model.Erasure erasure = replay.model.erasures.get(status.index());
      String name = "erasure " + status.index();
      if (status.stage() != Stage.FINAL) {
        violations.add(Promise.UNRECOVERABLE, name + " waits for " + status.blockedBy());
        continue;
      }
      Verdict.Finality finality =
          Verifier.verify(
                  Certificate.parse(erasures.certificate(status).toJson()),
                  store.backends().verifierKeys(),
                  erasure.subject().id())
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

  private List<Sent> clearBefore(Model.Erasure erasure) {
    return Stream.concat(Stream.of(erasure.input()), erasure.writes().stream())
        .map(replay::source)
        .filter(sent -> !sent.sealed())
        .toList();
  }

  private static Object partition(Sent.Spot spot) {
    return List.of(spot.topicId(), spot.place().partition());
  }
}
