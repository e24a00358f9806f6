package dev.lethe.store.finality;

import static java.util.Objects.requireNonNull;

import dev.lethe.core.entry.Entry;
import dev.lethe.core.subject.Owner;
import dev.lethe.store.Pause;
import dev.lethe.store.Store;
import dev.lethe.store.adapter.Adapter;
import dev.lethe.store.adapter.AdapterException;
import dev.lethe.store.adapter.Target;
import dev.lethe.store.db.Tx;
import dev.lethe.store.keyring.Paths;
import dev.lethe.store.subject.Errand;
import dev.lethe.store.subject.Note;
import dev.lethe.store.subject.Whereabouts;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.UnaryOperator;

/**
 * Takes erasures to one other store. Each store has one of these on a thread of its own, so a store
 * that is down holds up no other. It can stop anywhere and go on later.
 */
public final class StoreEraser implements AutoCloseable {
  private static final int PAGE = 64;
  private static final int CALLS_AT_ONCE = 4;
  private static final Duration MIN_BACKOFF = Duration.ofMillis(250);
  private static final Duration MAX_BACKOFF = Duration.ofMinutes(1);

  private record Backoff(long firstFailureNanos, long nextTryNanos) {}

  /**
   * One person's turn.
   *
   * @param complete whether all of their ids and locations are known. A restore can lose some
   */
  private record Turn(Visit visit, Target target, boolean complete) {
    Turn with(long found, String state, String trouble) {
      return new Turn(
          new Visit(visit.erasure(), visit.store(), found, state, trouble), target, complete);
    }
  }

  private final Store store;
  private final String name;
  private final Adapter adapter;
  private final ExecutorService calls = Executors.newFixedThreadPool(CALLS_AT_ONCE);
  private final Map<Long, Backoff> failing = new HashMap<>();
  private long position;

  public StoreEraser(Store store, String name) {
    this.store = store;
    this.name = name;
    this.adapter = store.backends().adapter(name);
  }

  /**
   * Tries the next few erasures, and returns whether there may be more to do at once.
   *
   * @param anchored the size of a tree that is known to be signed; nothing beyond it is acted on
   */
  public boolean step(long anchored) {
    List<Errand> page = store.db().get(tx -> Errand.between(tx, position, anchored, PAGE));
    position = page.size() < PAGE ? 0 : page.get(PAGE - 1).erasure() + 1;
    if (page.isEmpty()) {
      return false;
    }
    // The counts are stored first. After a crash, what was deleted could not be counted again.
    List<Turn> counted =
        inParallel(store.keyring().read((tx, paths) -> turns(tx, paths, page)), this::count);
    List<Turn> erased =
        inParallel(
            counted.stream().filter(turn -> turn.visit.trouble().isEmpty()).toList(), this::erase);
    return position > 0 || erased.stream().anyMatch(turn -> turn.visit.isDone());
  }

  @Override
  public void close() {
    calls.shutdownNow();
    adapter.close();
  }

  private List<Turn> turns(Tx tx, Paths paths, List<Errand> page) throws SQLException {
    Map<Long, Map<String, Visit>> visits =
        Visit.read(tx, page.stream().map(Errand::erasure).toList());
    List<Turn> turns = new ArrayList<>();
    for (Errand errand : page) {
      Visit visit =
          requireNonNull(visits.get(errand.erasure()))
              .getOrDefault(name, Visit.first(errand.erasure(), name));
      Backoff backoff = failing.get(errand.erasure());
      if (!visit.isDone() && (backoff == null || System.nanoTime() - backoff.nextTryNanos > 0)) {
        Map<Owner, List<Note>> notes = Note.read(tx, paths, errand.keepers());
        Whereabouts known = new Whereabouts(notes.values().stream().flatMap(List::stream).toList());
        turns.add(new Turn(visit, known.target(name), notes.size() == errand.notes().size()));
      }
    }
    return turns;
  }

  private Turn count(Turn turn) {
    long found = turn.visit.found();
    if (found < 0) {
      found = turn.target.ids().isEmpty() ? 0 : adapter.preview(turn.target).total();
    }
    return turn.with(found, "", "");
  }

  private Turn erase(Turn turn) {
    long found = turn.visit.found();
    if (!turn.target.ids().isEmpty()) {
      found = Math.max(found, adapter.erase(turn.target).total());
      long left = adapter.confirm(turn.target).total();
      if (left > 0) {
        return turn.with(found, "", "it still has " + left + " of the person's records");
      }
    }
    return turn.with(found, turn.complete ? Entry.Copy.DELETED : Entry.Copy.NOT_COVERED, "");
  }

  /** Makes a call for each turn, and records what came of it. */
  private List<Turn> inParallel(List<Turn> turns, UnaryOperator<Turn> call) {
    List<Future<Turn>> started = new ArrayList<>();
    for (Turn turn : turns) {
      started.add(
          calls.submit(
              () -> {
                try {
                  return call.apply(turn);
                } catch (AdapterException e) {
                  return turn.with(turn.visit.found(), "", requireNonNull(e.getMessage()));
                }
              }));
    }
    List<Turn> after =
        started.stream().map(next -> Pause.join(next, "call store " + name)).toList();
    if (!after.isEmpty()) {
      store.db().run(tx -> Visit.save(tx, after.stream().map(Turn::visit).toList()));
    }
    after.forEach(turn -> schedule(turn.visit));
    return after;
  }

  private void schedule(Visit visit) {
    if (visit.isDone()) {
      failing.remove(visit.erasure());
    } else if (!visit.trouble().isEmpty()) {
      long now = System.nanoTime();
      long first = failing.getOrDefault(visit.erasure(), new Backoff(now, now)).firstFailureNanos;
      long pause = Math.min(MIN_BACKOFF.toNanos() + (now - first) / 4, MAX_BACKOFF.toNanos());
      failing.put(visit.erasure(), new Backoff(first, now + pause));
    }
  }
}
