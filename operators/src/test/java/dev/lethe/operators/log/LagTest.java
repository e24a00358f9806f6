package dev.lethe.operators.log;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class LagTest {
  private final Lag lag = new Lag();

  @Test
  void aReaderThatIsAlwaysBehind_lagsOnlyByWhatItHasNotRead() {
    lag.observe(10, 0, 1000);
    lag.observe(20, 9, 2000);
    assertThat(lag.sinceMs()).isEqualTo(1000);

    lag.observe(30, 10, 3000);
    assertThat(lag.sinceMs()).isEqualTo(2000);

    lag.observe(30, 30, 4000);
    assertThat(lag.sinceMs()).isZero();
  }

  @Test
  void aCounterThatWasSetBack_leavesNoLagOnceItIsRead() {
    lag.observe(10, 0, 1000);
    lag.observe(3, 3, 2000);

    assertThat(lag.sinceMs()).isZero();
  }
}
