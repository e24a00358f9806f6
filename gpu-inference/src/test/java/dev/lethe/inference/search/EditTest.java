package dev.lethe.inference.search;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class EditTest {
  private static final int LENGTH = 9;

  @Property(tries = 100, seed = "1")
  void anExchange_keepsTheTokensAndGainsWhatItsNeighboursSay(@ForAll long seed) {
    Random random = new Random(seed);
    double[][] bonds =
        Stream.generate(() -> random.doubles(LENGTH + 2).toArray())
            .limit(LENGTH + 2)
            .toArray(double[][]::new);
    int[] text = IntStream.rangeClosed(1, LENGTH).toArray();
    int[] at = random.ints(0, LENGTH + 1).distinct().limit(4).sorted().toArray();
    int c = random.nextBoolean() ? at[1] : at[2];

    int[] edited = Edit.exchange(text, at[0], at[1], c, at[3]).applyTo(text);

    assertThat(edited).containsExactlyInAnyOrder(text);
    assertThat(Reorderings.gain(bonds, at[0], at[1], c, at[3]))
        .isCloseTo(total(bonds, edited) - total(bonds, text), within(1e-9));
  }

  @Test
  void editsOfDifferentTokens_combineByTheOriginalIndexes() {
    int[] text = {10, 11, 12, 13};
    Edit first = Edit.move(text, 0, 1, 4);
    assertThat(first.and(Edit.replace(2, 3, 20, 21)).and(Edit.insert(1, 22)).applyTo(text))
        .containsExactly(22, 11, 20, 21, 13, 10);
    assertThat(first.conflictsWith(Edit.replace(1, 2))).isFalse();
    assertThat(first.conflictsWith(Edit.replace(0, 2))).isTrue();
    assertThat(first.conflictsWith(Edit.insert(2, 10))).isTrue();
  }

  private static double total(double[][] bonds, int[] text) {
    return IntStream.rangeClosed(0, LENGTH)
        .mapToDouble(i -> bonds[i == 0 ? 0 : text[i - 1]][i == LENGTH ? LENGTH + 1 : text[i]])
        .sum();
  }
}
