package dev.lethe.console.http;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongSupplier;

/** Lets each caller make so many requests a second, and one second's worth at once. */
final class RateLimit {
  private static final long SECOND_NANOS = TimeUnit.SECONDS.toNanos(1);

  private final long nanosPerRequest;
  private final LongSupplier nanos;

  /** For each caller, the time up to which its allowance is spent. */
  private final Cache<String, AtomicLong> spent =
      Caffeine.newBuilder().maximumSize(100_000).build();

  RateLimit(int perSecond, LongSupplier nanos) {
    this.nanosPerRequest = SECOND_NANOS / perSecond;
    this.nanos = nanos;
  }

  boolean admits(String caller) {
    long now = nanos.getAsLong();
    AtomicLong until = spent.get(caller, unused -> new AtomicLong(now));
    while (true) {
      long before = until.get();
      long ahead = Math.max(before - now, 0) + nanosPerRequest;
      if (ahead > SECOND_NANOS) {
        return false;
      }
      if (until.compareAndSet(before, now + ahead)) {
        return true;
      }
    }
  }
}
