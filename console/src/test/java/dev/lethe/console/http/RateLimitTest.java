package dev.lethe.console.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class RateLimitTest {
  private final AtomicLong nanos = new AtomicLong(Long.MAX_VALUE - 5);
  private final RateLimit limit = new RateLimit(10, nanos::get);

  private long admitted(String caller) {
    return IntStream.range(0, 100).filter(i -> limit.admits(caller)).count();
  }

  @Test
  void eachCaller_getsItsRateAndSavesUpOneSecondAtMost() {
    assertThat(admitted("a")).isEqualTo(10);
    assertThat(admitted("b")).isEqualTo(10);
    nanos.addAndGet(Duration.ofMillis(300).toNanos());
    assertThat(admitted("a")).isEqualTo(3);
    nanos.addAndGet(Duration.ofHours(1).toNanos());
    assertThat(admitted("a")).isEqualTo(10);
  }
}
