package dev.lethe.core.subject;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.core.command.Reason;
import dev.lethe.core.input.InputPartition;
import dev.lethe.core.input.Lane;
import dev.lethe.core.input.Origin;
import dev.lethe.core.input.Place;
import java.util.ArrayList;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;

class LifecycleRulesTest {
  private record Erasure(long fence, long receivedMs, long sentMs) {
    Lifecycle after(Lifecycle before) {
      long generation = before.erased() ? before.generation() : before.nextGeneration(fence);
      return before.erasedAt(generation, receivedMs, sentMs);
    }
  }

  private static Origin origin(Lane lane, long fence, long sentMs) {
    return new Origin(fence, new Place(new InputPartition(lane, 0), 0), sentMs, false, null);
  }

  private static String verdict(Lifecycle lifecycle, Lane lane, long sentMs, Long timeMs) {
    Request.Write write =
        new Request.Write(
            origin(lane, 0, sentMs),
            Ref.NOBODY,
            List.of(),
            "consent",
            timeMs,
            null,
            null,
            null,
            new byte[0]);
    return lifecycle.refusal(write).map(Reason::code).orElse("stored");
  }

  @Provide
  Arbitrary<List<Erasure>> histories() {
    Arbitrary<Long> numbers = Arbitraries.longs().between(0, 50);
    // Null stands for a reopening.
    return Combinators.combine(numbers, numbers, numbers)
        .as(Erasure::new)
        .injectNull(0.5)
        .list()
        .ofMaxSize(20);
  }

  @Property(seed = "1", tries = 200)
  void afterAnyHistory_noKeyIsReusedAndNothingOlderThanAnErasureIsStored(
      @ForAll("histories") List<Erasure> history) {
    Lifecycle state = Lifecycle.NEW;
    List<Erasure> erasures = new ArrayList<>();
    for (Erasure change : history) {
      Lifecycle next = change == null ? state.reopened() : change.after(state);
      assertThat(next.erased()).isEqualTo(change != null);
      if (next.erased() && !state.erased()) {
        assertThat(next.generation())
            .isGreaterThan(state.generation())
            .isGreaterThanOrEqualTo(change.fence());
      } else {
        assertThat(next.generation()).isEqualTo(state.generation());
      }
      if (change != null) {
        erasures.add(change);
      }
      state = next;

      assertThat(verdict(state, Lane.WRITES, 99, 99L))
          .isEqualTo(state.erased() ? "subject-erased" : "stored");
      for (Erasure past : erasures) {
        assertThat(
                List.of(
                    verdict(state, Lane.COMMANDS, past.sentMs() - 1, 99L),
                    verdict(state, Lane.COMMANDS, 99, past.receivedMs() - 1)))
            .doesNotContain("stored");
      }
    }
  }

  @Test
  void inTheErasuresOwnMillisecond_onlyAWriteInOrderWithItIsStored() {
    Lifecycle reopened = new Erasure(1, 10, 20).after(Lifecycle.NEW).reopened();

    assertThat(verdict(reopened, Lane.COMMANDS, 20, null)).isEqualTo("stored");
    assertThat(verdict(reopened, Lane.WRITES, 20, null)).isEqualTo("predates-erasure");
    assertThat(verdict(reopened, Lane.WRITES, 21, 10L)).isEqualTo("stored");
  }
}
