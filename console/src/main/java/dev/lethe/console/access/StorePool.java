package dev.lethe.console.access;

import dev.lethe.console.request.Problem;
import dev.lethe.store.Backends;
import dev.lethe.store.Installation;
import dev.lethe.store.Store;
import java.time.Duration;
import java.util.concurrent.BlockingDeque;
import java.util.concurrent.LinkedBlockingDeque;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;

/**
 * Lends stores to threads, and refuses a database that is an old copy.
 *
 * <p>That check reads the bucket, so it is not made for each request. It is made on every new
 * connection, since a restore or a failover breaks the old ones, and otherwise once a second.
 */
public final class StorePool implements AutoCloseable {
  private static final Duration CHECK_LASTS = Duration.ofSeconds(1);
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private static final class Slot {
    final Store store;
    long checkedConnection = -1;

    Slot(Store store) {
      this.store = store;
    }
  }

  private final BlockingDeque<Slot> idle = new LinkedBlockingDeque<>();
  private volatile long checkedAtNanos = System.nanoTime();
  private volatile boolean closed;

  /** Creates stores that connect when they are first needed. */
  public StorePool(Backends backends, int size) {
    for (int i = 0; i < size; i++) {
      idle.push(new Slot(new Store(backends)));
    }
  }

  /** Runs work, and returns its answer only if that came from a current database. */
  public <T> T get(Function<Store, T> work) {
    Slot slot = borrow();
    try {
      check(slot, System.nanoTime() - checkedAtNanos > CHECK_LASTS.toNanos());
      T answer = work.apply(slot.store);
      check(slot, false);
      return answer;
    } finally {
      idle.push(slot);
      if (closed) {
        close();
      }
    }
  }

  /** Closes the idle stores now, and the others as they come back. */
  @Override
  public void close() {
    closed = true;
    for (Slot slot; (slot = idle.poll()) != null; ) {
      slot.store.close();
    }
  }

  private void check(Slot slot, boolean due) {
    while (due || slot.checkedConnection != slot.store.db().connections()) {
      long startNanos = System.nanoTime();
      long connection = slot.store.db().connections();
      Installation.checkCurrent(slot.store);
      slot.checkedConnection = connection;
      checkedAtNanos = startNanos;
      due = false;
    }
  }

  private Slot borrow() {
    try {
      Slot slot = idle.poll(PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
      if (slot != null) {
        return slot;
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    throw new Problem(503, "busy", "every connection to the database is in use");
  }
}
