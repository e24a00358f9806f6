package dev.lethe.store.drill;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.core.command.Reason;
import dev.lethe.core.input.InputPartition;
import dev.lethe.core.input.Lane;
import dev.lethe.core.input.Place;
import dev.lethe.core.subject.Decision;
import dev.lethe.core.subject.Decoder;
import dev.lethe.core.subject.Lifecycle;
import dev.lethe.core.subject.MemoryRow;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.Ref;
import dev.lethe.core.subject.Request;
import dev.lethe.core.subject.SubjectKey;
import dev.lethe.store.Head;
import dev.lethe.store.Installation;
import dev.lethe.store.Pause;
import dev.lethe.store.Store;
import dev.lethe.store.attempt.Attempts;
import dev.lethe.store.attempt.Notices;
import dev.lethe.store.attempt.Offsets;
import dev.lethe.store.commit.Chunk;
import dev.lethe.store.commit.Prepared;
import dev.lethe.store.commit.Publisher;
import dev.lethe.store.commit.ResultRelay;
import dev.lethe.store.db.Database;
import dev.lethe.store.finality.Finaliser;
import dev.lethe.store.finality.Rotation;
import dev.lethe.store.finality.Step;
import dev.lethe.store.kafka.Layout;
import dev.lethe.store.kafka.PartitionReader;
import dev.lethe.store.log.Anchorer;
import dev.lethe.store.log.Integrator;
import dev.lethe.store.subject.Errand;
import dev.lethe.store.subject.Expiries;
import dev.lethe.store.subject.Ledger;
import dev.lethe.store.subject.Sweeper;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.BooleanSupplier;

/** One attempt of the job without Flink: the same steps, taken when the test says. */
public final class Steps {
  private static final Duration PATIENCE = Duration.ofSeconds(90);

  /** No clock rings an expiry here. A look rings if a test has moved it back to this time. */
  private static final long LONG_AGO_MS = 1;

  private final Store store;
  private Integrator integrator;
  private Anchorer anchorer;
  private ResultRelay relay;
  private Finaliser finaliser;
  private Decoder decoder;
  private long fence;
  private long batch;
  private long serial;
  private long ringsUntilMs = LONG_AGO_MS;

  Steps(Store store) {
    this.store = store;
  }

  void begin() {
    Installation.prepare(store);
    UUID deployment = UUID.randomUUID();
    fence = store.db().getExclusive(tx -> Attempts.begin(tx, deployment));
    Layout layout = store.kafka().layout();
    Offsets.claim(store, fence, layout, layout.partitions());
    integrator = new Integrator(store, Duration.ZERO);
    anchorer = new Anchorer(store);
    relay = new ResultRelay(store);
    finaliser = new Finaliser(store);
    decoder = store.decoder();
  }

  public Store store() {
    return store;
  }

  public long fence() {
    return fence;
  }

  void ringUntil(long atMs) {
    ringsUntilMs = atMs;
  }

  /** Decides all unread input, and takes it through both phases. */
  public Steps commit() {
    return commit(() -> {});
  }

  /** As above, with something to do between the phases. */
  public Steps commit(Runnable staged) {
    List<Request> requests = unread();
    if (!requests.isEmpty()) {
      Prepared prepared = stage(requests);
      staged.run();
      Publisher.publish(store, prepared, ++batch);
    }
    return this;
  }

  /** As {@link #commit}, but the last transaction is shown to a witness and then rolled back. */
  public void abort(Database.Action witness) {
    Prepared prepared = stage(unread());
    Map<Lane, String> topicIds = store.kafka().layout().topicIds();
    assertThatThrownBy(
            () ->
                store
                    .db()
                    .runExclusive(
                        tx -> {
                          Publisher.publish(tx, store, topicIds, prepared, batch + 1);
                          witness.run(tx);
                          throw new Tripwire.Crash();
                        }))
        .isInstanceOf(Tripwire.Crash.class);
  }

  private Prepared stage(List<Request> requests) {
    Set<Ref> unsettled = new HashSet<>();
    Chunk chunk = new Chunk(store.policy(), fence, batch);
    for (Request request : requests) {
      Decision decision = decide(request, unsettled);
      chunk.add(decision);
      if (request.origin().clear()) {
        chunk.markClear(decision.ref());
      }
    }
    return chunk.stage(store.db());
  }

  /** Signs all that is committed, and returns the anchored size. */
  public long anchor() {
    for (var update = integrator.step(); update.isPresent(); update = integrator.step()) {
      anchorer.apply(update.get());
    }
    return anchorer.size();
  }

  /** Commits, then runs the workers until the condition holds. */
  public void until(BooleanSupplier condition) {
    commit();
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    for (long anchored = anchor(); !condition.getAsBoolean(); anchored = anchor()) {
      assertThat(System.nanoTime() - deadline)
          .as(() -> "stuck at " + store.db().get(Rotation::open))
          .isNegative();
      if (!finaliser.step(anchored)) {
        Pause.sleep(Duration.ofMillis(5));
      }
    }
  }

  /** Runs until the newest rotation stands at a step. */
  public void until(Step step) {
    until(() -> store.db().get(Rotation::latest).filter(r -> r.step() == step).isPresent());
  }

  /** Runs until every erasure is final and reported, and nothing calls for another rotation. */
  public void settle() {
    until(
        () ->
            store
                .db()
                .get(
                    tx ->
                        Rotation.open(tx).isEmpty()
                            && Errand.between(tx, 0, Long.MAX_VALUE, 1).isEmpty()
                            && Head.read(tx).residue()
                                <= Rotation.latest(tx).map(Rotation::covers).orElse(0L)));
    relay.step(anchor());
    for (boolean more = true; more; ) {
      more = new Sweeper(store.db()).step();
    }
  }

  private Decision decide(Request request, Set<Ref> unsettled) {
    if (request instanceof Request.Rejected rejected) {
      return new Decision.Rejected(rejected.origin(), rejected.about(), rejected.reason());
    }
    Ref ref = request.ref();
    if (!(request instanceof Request.Write write)
        || !write.others().isEmpty()
        || unsettled.contains(ref)) {
      unsettled.add(ref);
      return new Decision.Referred(request, null);
    }
    Lifecycle lifecycle = store.db().get(tx -> new Ledger(tx).lifecycle(ref));
    Optional<Reason> refusal = lifecycle.refusal(write);
    if (refusal.isEmpty()) {
      Owner owner = new Owner(ref, lifecycle.generation());
      try (SubjectKey key = store.keyring().obtain(fence, Set.of(owner)).get(owner)) {
        UUID digest = key.digest(write.memoryId());
        refusal =
            store
                .db()
                .get(tx -> new Ledger(tx).bars().of(ref))
                .refusal(write, digest, store.pepper());
        if (refusal.isEmpty()) {
          MemoryRow row =
              key.encrypt(
                  digest, fence, batch, serial++, write.effectiveTimeMs(), write.plaintext());
          return Decision.Stored.of(
              write, key, row, write.memoryId() != null, Notices.NOTHING_AT_HAND);
        }
      }
    }
    return new Decision.Refused(write.origin(), ref, refusal.get());
  }

  private List<Request> unread() {
    Map<InputPartition, Long> next = store.db().get(Offsets::next);
    Map<InputPartition, Long> ends = store.kafka().ends(next.keySet());
    List<Request> requests = new ArrayList<>();
    if (!ends.equals(next)) {
      try (PartitionReader reader = store.kafka().reader()) {
        next.forEach(
            (part, from) ->
                reader.read(
                    part,
                    from,
                    ends.get(part),
                    r ->
                        requests.add(
                            decoder.decode(
                                fence,
                                new Place(part, r.offset()),
                                r.timestamp(),
                                r.key() != null,
                                r.value()))));
      }
    }
    for (Expiries.Due due : store.db().get(tx -> Expiries.until(tx, ringsUntilMs, 100))) {
      requests.add(new Request.Expire(fence, due.ref(), due.atMs()));
    }
    ringsUntilMs = LONG_AGO_MS;
    requests.sort(Comparator.comparingLong(request -> request.origin().sentAtMs()));
    return requests;
  }
}
