package dev.lethe.store.log;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.subject.Pepper;
import dev.lethe.store.HaltException;
import dev.lethe.store.Store;
import dev.lethe.store.drill.Site;
import java.util.List;
import org.junit.jupiter.api.Test;

class ScrubberTest {
  @Test
  void changeToAnOldRowIsFoundWhileTheLogGrowsFasterThanItIsRead() {
    try (Site site = new Site()) {
      Store store = site.start().store();
      Scrubber scrubber = new Scrubber(store);
      grow(store);
      scrubber.step();
      site.update("UPDATE lethe.log SET urgent = NOT urgent WHERE first_index = 0");

      assertThatThrownBy(
              () -> {
                for (int step = 0; step < 3; step++) {
                  grow(store);
                  scrubber.step();
                }
              })
          .isInstanceOf(HaltException.class)
          .hasMessageContaining("tampered with at entry 0");
    }
  }

  private static void grow(Store store) {
    Pepper pepper = store.pepper();
    store
        .db()
        .runExclusive(
            tx -> {
              for (int bundle = 0; bundle < 200; bundle++) {
                LogTable.append(tx, pepper, new Entry.Signers(List.of(), Entries.now()));
              }
            });
  }
}
