package dev.lethe.chaos.fault;

import dev.lethe.chaos.check.Checker;
import dev.lethe.chaos.check.Repair;
import dev.lethe.chaos.rig.FlinkRest;
import dev.lethe.chaos.rig.Rig;
import dev.lethe.chaos.rig.Wait;
import dev.lethe.chaos.workload.Listener;
import dev.lethe.chaos.workload.Script.Household;
import dev.lethe.chaos.workload.Sent;
import dev.lethe.chaos.workload.Workload;
import dev.lethe.core.command.Stage;
import dev.lethe.core.input.InputPartition;
import dev.lethe.core.input.Place;
import dev.lethe.store.Head;
import dev.lethe.store.Progress;
import dev.lethe.store.Store;
import dev.lethe.store.attempt.Offsets;
import dev.lethe.store.finality.Rotation;
import dev.lethe.store.log.Anchorer;
import dev.lethe.store.subject.OpenErasure;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.concurrent.Callable;

/** A job under load, as faults see it. It is healthy and caught up between two faults. */
public final class Scene implements AutoCloseable {
  private static final int PARALLELISM = 2;

  final Rig rig;
  final Random random;
  final Store store;
  final FlinkRest flink;
  final Listener listener;
  final Workload workload;
  final List<Repair> repairs = new ArrayList<>();
  String job;
  int parallelism = PARALLELISM;
  Path firstSavepoint;
  private boolean drained;

  /** A step that may fail in any way. */
  interface Step {
    void run() throws Exception;
  }

  public Scene(Rig rig, long seed) {
    this.rig = rig;
    random = new Random(new SplittableRandom(seed).split().nextLong());
    store = new Store(rig.backends());
    flink = rig.flink().rest();
    listener = new Listener(rig.backends());
    workload = new Workload(seed, rig.backends(), listener);
  }

  /** Starts the job and the workload. */
  public void begin() throws Exception {
    submit(Optional.empty());
    whileRunning("the first ingest key", () -> listener.key().isPresent());
    workload.resume(store.kafka().layout());
    catchUp();
    firstSavepoint = flink.savepoint(job, rig.flink().savepoints(), false);
  }

  /** Injects a fault, and returns how long the job took to recover. */
  public Duration suffer(Fault fault) throws Exception {
    Duration recovery = fault.inject(this);
    workload.setHousehold(Household.BUSY);
    return recovery;
  }

  /** Ends the workload, and waits until every erasure is final and the job has nothing to do. */
  public void drain() throws Exception {
    workload.pause();
    awaitCommitted();
    whileRunning(
        "every erasure to be final and reported",
        () ->
            store
                .db()
                .get(
                    tx ->
                        Head.read(tx).residue()
                                <= Rotation.latest(tx).map(Rotation::covers).orElse(0L)
                            && Rotation.open(tx).isEmpty()
                            && OpenErasure.between(tx, 0, Long.MAX_VALUE, 1).isEmpty()
                            && Progress.ANCHORED.read(tx) == Head.read(tx).logSize()
                            && Progress.REPORTED.read(tx) == Head.read(tx).logSize()));
    drained = true;
  }

  /** Ends every Flink process, so that nothing moves, and returns the checker of what is left. */
  public Checker freeze() {
    workload.pause();
    rig.flink().close();
    if (drained) {
      // A timer may have rung since.
      Anchorer.catchUp(store);
    }
    return new Checker(rig, store, workload, listener, repairs);
  }

  @Override
  public void close() {
    workload.close();
    listener.close();
    store.close();
  }

  void submit(Optional<Path> state) throws IOException {
    job = flink.submit(parallelism, state);
  }

  /** Returns the time from the start of a step until the job has caught up after it. */
  Duration recovery(Step step) throws Exception {
    return time(
        () -> {
          step.run();
          catchUp();
        });
  }

  static Duration time(Step step) throws Exception {
    long startNanos = System.nanoTime();
    step.run();
    return Duration.ofNanos(System.nanoTime() - startNanos);
  }

  /** Sends an erasure, and waits until all up to it is committed and it is answered as anchored. */
  UUID catchUp() throws Exception {
    UUID ticket = workload.probe();
    awaitCommitted();
    awaitStage(ticket, Stage.ANCHORED);
    return ticket;
  }

  void awaitStage(UUID ticket, Stage stage) throws Exception {
    whileRunning(
        "an erasure to be " + stage.wire(),
        () ->
            listener.results().stream()
                .anyMatch(result -> ticket.equals(result.ticket()) && result.stage() == stage));
  }

  /** Waits until the database has everything that Kafka has acknowledged so far. */
  void awaitCommitted() throws Exception {
    Map<InputPartition, Long> ends = workload.ends();
    whileRunning(
        "the input to be committed",
        () -> {
          Map<InputPartition, Offsets.Cursor> cursors = store.db().get(Offsets::read);
          return ends.entrySet().stream()
              .allMatch(end -> covers(cursors.get(end.getKey()), end.getValue()));
        });
  }

  /** Waits for a job to stop for good, and requires that it says why. */
  void awaitHalt(String halting, String reason) throws Exception {
    Wait.until("the job to halt", () -> flink.state(halting).equals("FAILED"));
    String said = flink.lastFailure(halting);
    if (!said.contains(reason)) {
      throw new AssertionError("the job halted without saying '" + reason + "': " + said);
    }
  }

  void whileRunning(String what, Callable<Boolean> condition) throws Exception {
    Wait.until(
        what,
        () -> {
          if (flink.state(job).equals("FAILED")) {
            throw new AssertionError("the job halted: " + flink.lastFailure(job));
          }
          return condition.call();
        });
  }

  Head head() {
    return store.db().get(Head::read);
  }

  private boolean covers(Offsets.Cursor at, long end) {
    return at != null
        && at.next() >= end
        && workload.isCurrent(new Sent.Spot(at.topicId(), new Place(at.partition(), end)));
  }
}
