package dev.lethe.console.search;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import dev.lethe.console.access.StorePool;
import dev.lethe.console.request.Problem;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Subject;
import dev.lethe.store.log.Activity;
import dev.lethe.store.subject.Memories;
import java.time.Duration;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps the memories of the subjects who were read last, within a bound.
 *
 * <p>It saves loading and decrypting, never the question whether a subject may be read: each use
 * puts that to the database. A thread of its own puts it too after each lifecycle command, so that
 * an erased subject's plaintext goes even if nobody asks for it again.
 */
public final class MemoryCache implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(MemoryCache.class);
  private static final Duration EXPIRY = Duration.ofMinutes(5);
  private static final Duration SWEEP_PAUSE = Duration.ofMillis(500);

  /** A sweep asks about each subject in turn, so this bounds how long it takes. */
  private static final int MAX_SUBJECTS = 2000;

  /** One subject's place. Its lock lets one thread load while the others wait for the result. */
  private static final class Seat {
    Holdings holdings = new Holdings();
    Memories.@Nullable Stamp stamp;
    volatile long bytes;
    volatile long usedAtNanos = System.nanoTime();
  }

  private final StorePool stores;
  private final UnaryOperator<Memory> kept;
  private final Cache<Subject, Seat> seats;
  private final ScheduledExecutorService sweeper =
      Executors.newSingleThreadScheduledExecutor(work -> new Thread(work, "lethe cache sweeper"));
  private long sweptUntil;

  /**
   * Starts its sweeper.
   *
   * @param kept the part of each memory that its readers need
   */
  @SuppressWarnings("FutureReturnValueIgnored") // A sweep handles its own failures.
  public MemoryCache(StorePool stores, long maxBytes, UnaryOperator<Memory> kept) {
    this.stores = stores;
    this.kept = kept;
    long maxKibibytes = maxBytes >> 10;
    long leastKibibytes = maxKibibytes / MAX_SUBJECTS + 1;
    seats =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(maxKibibytes)
            .weigher(
                (Subject subject, Seat seat) ->
                    Math.toIntExact(Math.max(leastKibibytes, seat.bytes >> 10)))
            .build();
    sweeper.scheduleWithFixedDelay(this::sweep, 0, SWEEP_PAUSE.toMillis(), TimeUnit.MILLISECONDS);
  }

  /**
   * Applies a function to a subject's memories as they are now. It must not keep the holdings.
   *
   * @throws Problem if the subject is erased or restricted
   */
  public <T> T read(Subject subject, Function<Holdings, T> use) {
    Seat seat = seats.get(subject, unused -> new Seat());
    seat.usedAtNanos = System.nanoTime();
    synchronized (seat) {
      return switch (refresh(subject, seat)) {
        case OPEN -> use.apply(seat.holdings);
        case ERASED -> throw new Problem(410, "erased", "this subject is erased");
        case RESTRICTED -> throw Problem.restricted();
      };
    }
  }

  /** Throws as {@link #read} would. */
  public void requireOpen(Subject subject) {
    read(subject, holdings -> true);
  }

  /** Returns an estimate of the plaintext that is held. */
  public long bytes() {
    return seats.asMap().values().stream().mapToLong(seat -> seat.bytes).sum();
  }

  @Override
  public void close() {
    sweeper.shutdownNow();
    seats.invalidateAll();
  }

  private Memories.Access refresh(Subject subject, Seat seat) {
    Memories.Reading reading = stores.get(store -> Memories.read(store, subject, seat.stamp));
    boolean open = reading.access() == Memories.Access.OPEN;
    if (reading.whole() || !open) {
      seat.holdings = new Holdings();
    }
    for (Memories.Version v : reading.versions()) {
      seat.holdings.add(
          new Memories.Version(v.key(), kept.apply(v.memory()), v.time(), v.basis(), v.shared()));
    }
    seat.stamp = open ? reading.stamp() : null;
    if (seat.holdings.bytes() == 0) {
      seats.asMap().remove(subject, seat);
    } else if (seat.holdings.bytes() != seat.bytes) {
      seat.bytes = seat.holdings.bytes();
      // Has it weighed again.
      seats.asMap().replace(subject, seat, seat);
    }
    return reading.access();
  }

  private void sweep() {
    seats
        .asMap()
        .values()
        .removeIf(seat -> System.nanoTime() - seat.usedAtNanos > EXPIRY.toNanos());
    if (seats.asMap().isEmpty()) {
      return;
    }
    try {
      Activity activity = stores.get(store -> store.db().get(tx -> Activity.since(tx, sweptUntil)));
      if (activity.nextUrgent() < activity.committed()) {
        seats
            .asMap()
            .forEach(
                (subject, seat) -> {
                  synchronized (seat) {
                    refresh(subject, seat);
                  }
                });
      }
      sweptUntil = activity.committed();
    } catch (RuntimeException e) {
      // Anyone may have been erased meanwhile.
      seats.invalidateAll();
      LOG.info("Emptied the cache of memories, which could not be checked: {}", e.getClass());
    }
  }
}
