package dev.lethe.store.restore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.subject.Pepper;
import dev.lethe.store.HaltException;
import dev.lethe.store.log.Integrator;
import dev.lethe.store.log.LogTable;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A database whose log was changed is refused, and then restored. */
class TamperedLogTest extends RestoreDrill {
  @Test
  void integratorStopsWhenTheDatabaseReplacesWhatItHasRead() {
    populate();
    long size = site.log().checkpoint().size();
    Integrator integrator = new Integrator(site.store(), Duration.ofHours(1));
    Pepper pepper = site.store().pepper();
    site.store()
        .db()
        .runExclusive(
            tx -> LogTable.append(tx, pepper, new Entry.Rotated(1, "one", Entries.now())));
    assertThat(integrator.step()).isPresent();

    site.store()
        .db()
        .runExclusive(
            tx -> {
              LogTable.truncate(tx, size);
              LogTable.append(tx, pepper, new Entry.Rotated(1, "other", Entries.now()));
              LogTable.append(tx, pepper, new Entry.Rotated(2, "next", Entries.now()));
            });

    assertThatThrownBy(integrator::step).isInstanceOf(HaltException.class);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "UPDATE lethe.bundles SET entries = set_byte(entries, 20, 0)",
        "DELETE FROM lethe.log WHERE first_index = (SELECT max(first_index) FROM lethe.log)"
      })
  void tamperedLogIsRefusedAndRestoredWithItsTombstones(String tampering) {
    populate();
    site.erase("person-0");
    job.settle();
    site.update(tampering);
    site.update("DELETE FROM lethe.subjects");

    assertRefused("the database's log");
    assertThat(restore()).containsOnly(0L);

    site.start().settle();
    assertThat(site.recall("person-0")).isEmpty();
    assertIntactExcept(0);
  }

  @Test
  void erasureWhoseUnanchoredEntryWasTamperedWithIsReportedAndCarriedOutAgain() {
    populate();
    site.erase("person-0");
    job.commit().anchor();
    site.erase("person-1");
    job.commit();
    site.update("UPDATE lethe.bundles SET entries = set_byte(entries, 20, 0)");

    assertThat(Restore.run(site.store(), (done, of) -> {}).orElseThrow().unlogged()).isEqualTo(1);
    site.start().settle();
    assertThat(site.verdict("person-1").stage()).isEqualTo("final");
    assertIntactExcept(0, 1);
  }
}
