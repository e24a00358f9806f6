package dev.lethe.store.restore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.core.entry.Entry;
import dev.lethe.store.HaltException;
import dev.lethe.store.drill.Site;
import dev.lethe.store.drill.Steps;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;

/** A crowd of people with one memory each, for a restore to bring back. */
abstract class RestoreDrill {
  static final int CROWD = 40;

  @AutoClose final Site site = new Site();
  Steps job;

  void populate() {
    job = site.start();
    IntStream.range(0, CROWD).forEach(i -> site.write("person-" + i, "text " + i));
    job.settle();
  }

  /** Returns lacked, recovered, erased, lost and keysLost. */
  List<Long> restore() {
    Entry.Restored r = Restore.run(site.store(), (done, of) -> {}).orElseThrow();
    return List.of(r.lacked(), r.recovered(), r.erased(), r.lost(), r.keysLost());
  }

  void assertRefused(String why) {
    assertThatThrownBy(site::start).isInstanceOf(HaltException.class).hasMessageContaining(why);
    assertThatThrownBy(() -> site.recall("person-0"))
        .isInstanceOf(HaltException.class)
        .hasMessageContaining(why);
  }

  void assertIntactExcept(Integer... others) {
    IntStream.range(0, CROWD)
        .filter(i -> !List.of(others).contains(i))
        .forEach(i -> assertThat(site.texts("person-" + i)).containsExactly("text " + i));
  }
}
