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
  private static final Request.Reopen REOPEN =
      new Request.Reopen(origin(Lane.COMMANDS, 0, 0), Ref.NOBODY, "consent", null);

  private static Origin origin(Lane lane, long fence, long sentMs) {
    return new Origin(fence, new Place(new InputPartition(lane, 0), 0), sentMs, false, null);
  }

  private static Request.Erase erase(long fence, long receivedMs, long sentMs) {
    return new Request.Erase(
        origin(Lane.COMMANDS, fence, sentMs), Ref.NOBODY, "ccpa", null, receivedMs, new byte[0]);
  }

  private static String verdict(Lifecycle lifecycle, Lane lane, long sentMs, Long timeMs) {
    Request.Write write =
        new Request.Write(
            origin(lane, 0, sentMs), Ref.NOBODY, "consent", timeMs, null, new byte[0]);
    return lifecycle.refusal(write).map(Reason::code).orElse("stored");
  }

  @Provide
  Arbitrary<List<Request.Change>> histories() {
    Arbitrary<Long> numbers = Arbitraries.longs().between(0, 50);
    Arbitrary<Request.Change> erasures =
        Combinators.combine(numbers, numbers, numbers).as(LifecycleRulesTest::erase);
    return Arbitraries.oneOf(erasures, Arbitraries.just(REOPEN)).list().ofMaxSize(20);
  }

  @Property(seed = "1", tries = 200)
  void afterAnyHistory_noKeyIsReusedAndNothingOlderThanAnErasureIsStored(
      @ForAll("histories") List<Request.Change> history) {
    Lifecycle state = Lifecycle.NEW;
    List<Request.Erase> erasures = new ArrayList<>();
    for (Request.Change change : history) {
      Lifecycle next = state.after(change);
      assertThat(next.erased()).isEqualTo(change instanceof Request.Erase);
      if (next.erased() && !state.erased()) {
        assertThat(next.generation())
            .isGreaterThan(state.generation())
            .isGreaterThanOrEqualTo(change.origin().fence());
      } else {
        assertThat(next.generation()).isEqualTo(state.generation());
      }
      if (change instanceof Request.Erase erase) {
        erasures.add(erase);
      }
      state = next;

      assertThat(verdict(state, Lane.WRITES, 99, 99L))
          .isEqualTo(state.erased() ? "subject-erased" : "stored");
      for (Request.Erase past : erasures) {
        assertThat(
                List.of(
                    verdict(state, Lane.COMMANDS, past.origin().sentAtMs() - 1, 99L),
                    verdict(state, Lane.COMMANDS, 99, past.receivedAtMs() - 1)))
            .doesNotContain("stored");
      }
    }
  }

  @Test
  void inTheErasuresOwnMillisecond_onlyAWriteInOrderWithItIsStored() {
    Lifecycle reopened = Lifecycle.NEW.after(erase(1, 10, 20)).after(REOPEN);

    assertThat(verdict(reopened, Lane.COMMANDS, 20, null)).isEqualTo("stored");
    assertThat(verdict(reopened, Lane.WRITES, 20, null)).isEqualTo("predates-erasure");
    assertThat(verdict(reopened, Lane.WRITES, 21, 10L)).isEqualTo("stored");
  }
}
