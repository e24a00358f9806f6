package dev.lethe.store.finality;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.core.entry.Entry;
import dev.lethe.store.drill.Site;
import dev.lethe.store.drill.Steps;
import dev.lethe.store.restore.Restore;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class SourcesTest {
  @Test
  void aRecordedSource_isLoggedOnce_survivesARestore_andIsInEveryLaterFinalEntry() {
    try (Site site = new Site()) {
      Steps job = site.start();
      site.write("alice", "one");
      job.settle();
      String backup = site.backup();

      Instant first = Sources.record(site.store(), "crm/mem0");
      assertThat(Sources.record(site.store(), "crm/mem0")).isEqualTo(first);
      assertThatThrownBy(() -> Sources.record(site.store(), "jdbc://host?password=x"))
          .hasMessageContaining("--name")
          .hasMessageNotContaining("password");
      job.anchor();
      site.load(backup);
      assertThat(site.store().db().get(Sources::list)).isEmpty();
      assertThat(Restore.run(site.store(), (done, total) -> {})).isPresent();

      job = site.start();
      site.erase("alice");
      job.settle();
      Destruction.run(site.store());

      assertThat(site.entries(Entry.Source.class))
          .containsExactly(new Entry.Source("crm/mem0", first.toString()));
      List<Entry.Copy> notCovered =
          List.of(new Entry.Copy("crm/mem0", Entry.Copy.NOT_COVERED, null));
      assertThat(site.entries(Entry.Final.class))
          .map(Entry.Final::stores)
          .containsExactly(notCovered, notCovered);
    }
  }
}
