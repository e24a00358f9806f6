package dev.lethe.bench;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecoveryTest {
  @ParameterizedTest
  @CsvSource({
    "met zoe o ' neill., true",
    "o'neill zoe, false",
    "zoe and o'neill, false",
    "zoe o'neills, false",
    "zoe, false"
  })
  void aName_countsOnlyWholeAndInOrder(String text, boolean recovered) {
    assertThat(Recovery.hasName(text, "Zoë O'Neill")).isEqualTo(recovered);
  }

  @ParameterizedTest
  @CsvSource({"tea likes ana, 1", "tea tea, 0.4", "'', 0"})
  void f1_countsEachWordOnce(String text, double f1) {
    assertThat(Recovery.f1(text, "Ana likes tea.")).isEqualTo(f1);
  }
}
