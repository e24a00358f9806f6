package dev.lethe.operators.input;

import dev.lethe.core.subject.Request;
import dev.lethe.store.db.Database;
import dev.lethe.store.subject.Expiries;
import java.time.Duration;
import java.util.List;

/** Has timers set for the expiries that are soon due. A start without state loses none. */
final class ExpiryFeed {
  private static final Duration INTERVAL = Duration.ofSeconds(1);
  private static final int PER_ROUND = 2000;

  private final Database db;
  private final long fence;
  private long askedAtNanos = System.nanoTime() - INTERVAL.toNanos();

  ExpiryFeed(Database db, long fence) {
    this.db = db;
    this.fence = fence;
  }

  /** Returns the looks that need a timer. One may be returned again until it is committed. */
  List<Request.Expire> poll() {
    if (System.nanoTime() - askedAtNanos < INTERVAL.toNanos()) {
      return List.of();
    }
    askedAtNanos = System.nanoTime();
    long horizonMs = System.currentTimeMillis() + 2 * INTERVAL.toMillis();
    return db.get(tx -> Expiries.until(tx, horizonMs, PER_ROUND)).stream()
        .map(due -> new Request.Expire(fence, due.ref(), due.atMs()))
        .toList();
  }
}
