package dev.lethe.store.finality;

import static java.util.Objects.requireNonNull;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.subject.Pepper;
import dev.lethe.store.Pause;
import dev.lethe.store.Store;
import dev.lethe.store.adapter.Adapter;
import dev.lethe.store.adapter.AdapterException;
import dev.lethe.store.adapter.Target;
import dev.lethe.store.db.Tx;
import dev.lethe.store.subject.Errand;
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
import java.util.stream.Collectors;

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
   * @param complete as in {@link Leads}
   */
  private record Turn(Visit visit, Target target, boolean complete) {
    boolean isCounted() {
      return visit.found() >= 0;
    }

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
   * Forgets why stores failed while an earlier job ran, so that {@link Erasures#awaitsStores} waits
   * for them to be tried again.
   */
  public static void forgetTroubles(Tx tx) throws SQLException {
    tx.update("UPDATE lethe.visits SET trouble = '' WHERE trouble <> ''");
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
    Map<Boolean, List<Turn>> byCounted =
        turns(page).stream().collect(Collectors.partitioningBy(Turn::isCounted));
    List<Turn> counted = new ArrayList<>(byCounted.getOrDefault(true, List.of()));
    inParallel(byCounted.getOrDefault(false, List.of()), this::count).stream()
        .filter(Turn::isCounted)
        .forEach(counted::add);
    List<Turn> erased = inParallel(counted, this::erase);
    // While this store is down, its backlog is gone through a page at each poll, not in a busy
    // loop.
    return erased.stream().anyMatch(turn -> turn.visit.isDone())
        || (position > 0 && page.stream().noneMatch(e -> failing.containsKey(e.erasure())));
  }

  @Override
  public void close() {
    calls.shutdownNow();
    adapter.close();
  }

  /** Returns the turns that are due. */
  private List<Turn> turns(List<Errand> page) {
    Map<Long, Map<String, Visit>> visits =
        store.db().get(tx -> Visit.read(tx, page.stream().map(Errand::erasure).toList()));
    Pepper pepper = store.pepper();
    List<Turn> turns = new ArrayList<>();
    for (Errand errand : page) {
      Visit visit =
          requireNonNull(visits.get(errand.erasure()))
              .getOrDefault(name, Visit.first(errand.erasure(), name));
      Backoff backoff = failing.get(errand.erasure());
      if (!visit.isDone() && (backoff == null || System.nanoTime() - backoff.nextTryNanos > 0)) {
        try {
          Leads leads = store.keyring().read((tx, paths) -> Leads.read(tx, paths, pepper, errand));
          turns.add(new Turn(visit, leads.known().target(name), leads.complete()));
        } catch (IntegrityException e) {
          record(new Visit(errand.erasure(), name, visit.found(), "", Leads.DAMAGED));
        }
      }
    }
    return turns;
  }

  private Turn count(Turn turn) {
    return turn.with(
        turn.target.ids().isEmpty() ? 0 : adapter.preview(turn.target).total(), "", "");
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
    List<Turn> after = new ArrayList<>();
    // One by one, so that a store that hangs is reported after one time limit and not a page of
    // them.
    for (Future<Turn> next : started) {
      Turn turn = Pause.join(next, "call store " + name);
      record(turn.visit);
      after.add(turn);
    }
    return after;
  }

  private void record(Visit visit) {
    store.db().run(visit::save);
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
