package dev.lethe.chaos.rig;

import dev.lethe.store.Pause;
import dev.lethe.store.vault.FakeKms;
import dev.lethe.store.vault.KmsVault;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** Lets a deletion's waiting period pass in the fake KMS about once a second. */
final class KmsCalendar implements AutoCloseable {
  private static final Duration WEEK = Duration.ofDays(KmsVault.Settings.DEFAULT_WAITING_DAYS);
  private static final Duration LULL = Duration.ofMillis(100);

  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private final FakeKms kms;
  private volatile long lastRequestNanos = System.nanoTime();

  KmsCalendar(FakeKms kms) {
    this.kms = kms;
    // Starting in 1970, it dates no key in the future for 49 minutes.
    kms.advance(Duration.between(kms.clock().instant(), Instant.EPOCH));
    Future<?> unused = timer.scheduleWithFixedDelay(this::passWeek, 1, 1, TimeUnit.SECONDS);
  }

  void noteRequest() {
    lastRequestNanos = System.nanoTime();
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }

  /** A key that goes while the vault is being listed counts as an outage, so this awaits a lull. */
  private void passWeek() {
    while (System.nanoTime() - lastRequestNanos < LULL.toNanos()) {
      Pause.sleep(LULL.dividedBy(10));
    }
    kms.advance(WEEK);
  }
}
