package dev.lethe.operators.subject;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.UUID;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.apache.flink.api.common.state.ListState;

class TallyTest {
  @Property(tries = 60, seed = "7")
  void theCountIsExactAndRepeatsStayBoundedWhateverIsStoredWhen(
      @ForAll long seed,
      @ForAll @IntRange(min = 1, max = 3000) int ids,
      @ForAll @IntRange(max = 6000) int writes)
      throws Exception {
    Random random = new Random(seed);
    Packs packs = new Packs();
    Tally tally = new Tally();
    Set<Integer> distinct = new HashSet<>();
    int unswept = 0;
    for (int n = 0; n < writes; n++) {
      int id = random.nextInt(ids);
      unswept += distinct.add(id) ? 0 : 1;
      if (tally.add(new UUID(new SplittableRandom(id).nextLong(), 0))) {
        tally.tidy(packs);
      }
      if (tally.takeFoundRepeats()) {
        assertThat(unswept).isPositive();
        unswept = 0;
      }
      assertThat(unswept).isLessThanOrEqualTo(distinct.size());
      if (random.nextInt(200) == 0) {
        // The subject leaves the cache, and comes back from keyed state.
        tally.store(packs);
        tally = new Tally(tally.stored(), tally.compactAt());
      }
    }

    assertThat(tally.takeDistinct(packs)).isEqualTo(distinct.size());
    assertThat(packs.get()).isEmpty();
  }

  private static final class Packs implements ListState<long[]> {
    private final List<long[]> packs = new ArrayList<>();

    @Override
    public Iterable<long[]> get() {
      return packs;
    }

    @Override
    public void add(long[] pack) {
      packs.add(pack);
    }

    @Override
    public void addAll(List<long[]> more) {
      packs.addAll(more);
    }

    @Override
    public void update(List<long[]> all) {
      clear();
      addAll(all);
    }

    @Override
    public void clear() {
      packs.clear();
    }
  }
}
