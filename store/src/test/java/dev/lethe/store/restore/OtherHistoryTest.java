package dev.lethe.store.restore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.HaltException;
import dev.lethe.store.Store;
import dev.lethe.store.drill.Adversary;
import dev.lethe.store.log.Anchorer;
import dev.lethe.store.log.Integrator;
import dev.lethe.store.log.LogUpdate;
import java.time.Duration;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Restores after two copies of the database have each gone their own way. */
class OtherHistoryTest extends RestoreDrill {
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void lostDatabasesFilesStayClosedForSomeoneErasedLater(boolean behindTheAnchor) {
    populate();
    site.erase("person-0");
    job.settle();
    // Away from the ingest key, whose path the next rotation replaces anyway.
    takePlaces(1);
    String backup = site.backup();
    site.write("newcomer", "newcomer's");
    job.commit();
    Adversary adversary = new Adversary();
    adversary.takeTables(site.store().db(), "lethe");
    if (behindTheAnchor) {
      job.until(() -> true);
    }

    site.load(backup);
    assertThat(Restore.run(site.store(), (done, of) -> {}).isPresent()).isEqualTo(behindTheAnchor);
    job = site.start();
    // Others come first this time, so that the erasure's own path misses the lost key's place.
    takePlaces(2);
    job.settle();
    site.erase("newcomer");
    job.settle();

    adversary.takeTables(site.store().db(), "lethe");
    assertThat(adversary.attack(site.store().vault()).rows())
        .hasSize(CROWD - 1)
        .doesNotContain("newcomer's");
  }

  @Test
  void backupOfAnAbandonedHistoryIsRefusedAndRestoresWhatBothHistoriesShare() {
    populate();
    String early = site.backup();
    IntStream.range(0, 2 * CROWD).forEach(i -> site.write("late-" + i, "late"));
    job.commit();
    site.erase("late-3");
    job.commit();
    String abandoned = site.backup();

    site.load(early);
    site.start().commit().anchor();
    site.load(abandoned);
    assertRefused("differs from the anchored log");
    site.load(early);
    assertThat(restore()).containsExactly(2L * CROWD, 2L * CROWD - 1, 1L, 0L, 0L);
    site.start().settle();

    site.load(abandoned);
    assertThat(restore()).containsExactly(2L * CROWD, 0L, 0L, 2L * CROWD, 2L * CROWD - 1);
    job = site.start();
    IntStream.range(4, 2 * CROWD).forEach(i -> site.write("late-" + i, "again"));
    job.settle();
    assertIntactExcept();
    IntStream.range(4, 2 * CROWD)
        .forEach(i -> assertThat(site.texts("late-" + i)).containsExactly("again"));
  }

  @Test
  void placesThatTwoHistoriesGaveOutHoldOnlyTheExportsKeysAfterwards() {
    populate();
    String early = site.backup();
    site.write("person-0", "anchored");
    job.commit().anchor();
    IntStream.range(0, 2 * CROWD).forEach(i -> site.write("late-" + i, "late"));
    job.commit();
    String abandoned = site.backup();
    site.load(early);
    restore();
    // The job reads the late writes again, and gives them new inner keys that it never exports.
    site.start().settle();

    site.load(abandoned);
    restore();
    job = site.start();
    IntStream.range(0, 2 * CROWD).forEach(i -> site.write("late-" + i, "again"));
    job.settle();

    IntStream.range(0, 2 * CROWD)
        .forEach(i -> assertThat(site.texts("late-" + i)).containsExactly("again"));
    assertIntactExcept(0);
  }

  @Test
  void jobOnAnotherCopyOfTheDatabaseNeverTakesTheOthersAnchorForItsOwn() {
    populate();
    String backup = site.backup();
    try (Store stale = new Store(site)) {
      Anchorer anchorer = new Anchorer(stale);
      anchorer.size();
      Integrator integrator = new Integrator(stale, Duration.ZERO);
      site.erase("person-0");
      job.commit();
      LogUpdate update = integrator.step().orElseThrow();

      site.load(backup);
      site.write("person-1", "more");
      site.start().settle();

      assertThatThrownBy(() -> anchorer.apply(update)).isInstanceOf(HaltException.class);
      assertThatThrownBy(anchorer::size).isInstanceOf(HaltException.class);
    }
  }

  private void takePlaces(long group) {
    Set<Owner> owners =
        LongStream.range(0, CROWD)
            .mapToObj(i -> new Owner(new Ref(group, i, 0, 0), 0))
            .collect(Collectors.toSet());
    job.store().keyring().obtain(job.fence(), owners);
  }
}
