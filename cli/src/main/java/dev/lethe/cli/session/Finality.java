package dev.lethe.cli.session;

import dev.lethe.cli.io.Output;
import dev.lethe.core.LetheException;
import dev.lethe.store.Head;
import dev.lethe.store.Pause;
import dev.lethe.store.Progress;
import dev.lethe.store.Store;
import dev.lethe.store.db.Database;
import dev.lethe.store.db.Tx;
import dev.lethe.store.finality.Erasures;
import dev.lethe.store.finality.Rotation;
import dev.lethe.store.finality.Step;
import dev.lethe.store.finality.StoreEraser;
import dev.lethe.store.log.LogTable;
import dev.lethe.store.subject.Expiries;
import dev.lethe.store.subject.OpenErasure;
import dev.lethe.store.subject.ProbeTable;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** Waits for the job to rotate the keyring. */
public final class Finality {
  private static final Duration POLL = Duration.ofMillis(50);

  /** How long to wait on one step, beyond the grace that producers get. */
  private static final Duration PATIENCE = Duration.ofMinutes(10);

  private Finality() {}

  /** As {@link #await}, if the stack stops with this call and nothing else would do it. */
  public static void finishCall(Session session) {
    if (session.ownsStack()) {
      await(session);
      awaitProbes(session);
    }
  }

  /** Returns once every probe so far has its result. */
  public static void awaitProbes(Session session) {
    poll(
        session,
        session.store().policy().probing().timeout(),
        () -> Optional.of(session.store().db().get(tx -> ProbeTable.open(tx, 0, 1))),
        List::isEmpty,
        unused -> "probes to end");
  }

  /**
   * Hurries the rotation that the erasures and refusals so far call for, until it ends or is
   * blocked.
   */
  public static void await(Session session) {
    Set<String> stores = session.store().backends().storeNames();
    if (session.ownsStack()) {
      session.store().db().run(StoreEraser::forgetTroubles);
      awaitExpiries(session);
    }
    poll(
        session,
        Duration.ZERO,
        () -> Optional.of(session.store().db().get(tx -> Erasures.awaitsStores(tx, stores))),
        waiting -> !waiting,
        unused -> "the other stores to confirm");
    session
        .store()
        .db()
        .getExclusive(Finality::rotationOwed)
        .ifPresent(number -> awaitRotation(session, number));
    awaitAnchor(session);
  }

  /** Says whether an erasure is open, or memories have expired that the job has yet to destroy. */
  public static boolean isOwed(Tx tx) throws SQLException {
    return !OpenErasure.between(tx, 0, Long.MAX_VALUE, 1).isEmpty()
        || !Expiries.until(tx, System.currentTimeMillis(), 1).isEmpty();
  }

  /** A stack that runs for one call might otherwise never run long enough for their timers. */
  private static void awaitExpiries(Session session) {
    long nowMs = System.currentTimeMillis();
    poll(
        session,
        Duration.ZERO,
        () -> Optional.of(session.store().db().get(tx -> Expiries.until(tx, nowMs, 1))),
        Set::isEmpty,
        unused -> "expired memories to be destroyed");
  }

  private static Optional<Long> rotationOwed(Tx tx) throws SQLException {
    long residue = Head.read(tx).residue();
    Optional<Rotation> latest = Rotation.latest(tx);
    if (residue > latest.map(Rotation::covers).orElse(0L)) {
      return Optional.of(Rotation.request(tx));
    }
    return Rotation.open(tx).stream().map(Rotation::number).max(Long::compare);
  }

  /** Returns a rotation once it has finished, or waits for something outside Lethe. */
  public static Rotation awaitRotation(Session session, long number) {
    Store store = session.store();
    // What it waited for before this call may have passed, so it gets a moment to look again.
    long freshNanos = System.nanoTime() + Duration.ofSeconds(3).toNanos();
    return poll(
        session,
        store.policy().ingestGrace(),
        () -> store.db().get(tx -> Rotation.numbered(tx, number)),
        rotation ->
            rotation.step() == Step.FINISHED
                || (rotation.isExported()
                    && !rotation.waitsFor().isEmpty()
                    && System.nanoTime() > freshNanos),
        rotation ->
            rotation.map(Rotation::blockedBy).orElse("the job to start rotation " + number));
  }

  /** Returns once every final entry logged so far is anchored. */
  public static void awaitAnchor(Session session) {
    Database db = session.store().db();
    long size = db.get(LogTable::urgentSize);
    poll(
        session,
        Duration.ZERO,
        () -> Optional.of(db.get(Progress.ANCHORED::read)),
        anchored -> anchored >= size,
        unused -> "the log to be anchored");
  }

  private static <T> T poll(
      Session session,
      Duration grace,
      Supplier<Optional<T>> read,
      Predicate<T> done,
      Function<Optional<T>, String> waitsFor) {
    String reason = "";
    long sinceNanos = 0;
    boolean told = false;
    while (true) {
      Optional<T> value = read.get();
      if (value.filter(done).isPresent()) {
        return value.get();
      }
      if (!waitsFor.apply(value).equals(reason)) {
        reason = waitsFor.apply(value);
        sinceNanos = System.nanoTime();
        told = false;
      }
      Duration waited = Duration.ofNanos(System.nanoTime() - sinceNanos);
      if (!told && waited.toSeconds() >= 3) {
        Output.note("Waiting for " + reason);
        told = true;
      }
      if (waited.compareTo(PATIENCE.plus(grace)) > 0) {
        throw new LetheException("gave up waiting for " + reason + "; is the job running?");
      }
      session.checkJob();
      Pause.sleep(POLL);
    }
  }
}
