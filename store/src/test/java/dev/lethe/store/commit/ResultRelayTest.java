package dev.lethe.store.commit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.Memory;
import dev.lethe.core.input.InputPartition;
import dev.lethe.core.input.Lane;
import dev.lethe.store.HaltException;
import dev.lethe.store.Pause;
import dev.lethe.store.drill.Site;
import dev.lethe.store.drill.Steps;
import dev.lethe.store.kafka.Cluster;
import dev.lethe.store.log.LogTable;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.clients.admin.Admin;
import org.awaitility.core.ConditionFactory;
import org.junit.jupiter.api.Test;

class ResultRelayTest {
  @Test
  void logThatWasCutBackTakesNoCommitAndMovesNoOffset() {
    try (Site site = new Site()) {
      Steps job = site.start();
      long cut = job.anchor();
      site.erase("ann");
      long anchored = job.commit().anchor();
      site.store().db().runExclusive(tx -> LogTable.truncate(tx, cut));
      site.erase("bob");

      assertThatThrownBy(() -> new ResultRelay(job.store()).step(anchored))
          .isInstanceOf(HaltException.class);
      assertThatThrownBy(job::commit).isInstanceOf(HaltException.class);
    }
  }

  @Test
  void offsetsOfATopicThatWasRecreatedAreNotCommittedForTheNewOne() {
    try (Site site = new Site();
        Admin admin = Admin.create(site.kafka())) {
      Steps job = site.start();
      site.erase("ann");
      site.send(Lane.WRITES, null, site.seal(Command.write("bob", Memory.ofText("old"))));
      long anchored = job.commit().anchor();
      Cluster kafka = job.store().kafka();
      Pause.join(admin.deleteTopics(List.of(site.topics.writes())).all(), "delete the topic");
      ConditionFactory patiently = await().atMost(Duration.ofMinutes(1)).ignoreExceptions();
      patiently.until(() -> !kafka.createMissingTopics(1).isEmpty());
      patiently.until(() -> !kafka.ends(kafka.layout().partitions()).isEmpty());

      new ResultRelay(job.store()).step(anchored);

      assertThat(kafka.groupOffsets(kafka.layout().partitions()).keySet())
          .extracting(InputPartition::lane)
          .containsOnly(Lane.COMMANDS);
    }
  }
}
