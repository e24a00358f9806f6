package dev.lethe.store.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.store.Store;
import dev.lethe.store.attempt.Attempts;
import dev.lethe.store.drill.Site;
import dev.lethe.store.drill.Steps;
import org.junit.jupiter.api.Test;

class LostCommitTest {
  @Test
  void attemptWhoseLastCommitIsMissingPublishesNothing() {
    try (Site site = new Site()) {
      Steps job = site.start();
      Store store = job.store();
      Prepared empty = new Chunk(site.policy(), job.fence(), 0).stage(store.db());
      Publisher.publish(store, empty, 0, 1);
      Publisher.publish(store, empty, 1, 2);
      site.update("UPDATE lethe.attempts SET published = 1");

      assertThatThrownBy(() -> Publisher.publish(store, empty, 2, 3))
          .hasMessageContaining("has lost a commit");
      assertThat(store.db().get(Attempts::published).get(job.fence())).isEqualTo(1);
    }
  }
}
