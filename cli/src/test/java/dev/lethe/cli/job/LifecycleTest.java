package dev.lethe.cli.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.cli.rig.Job;
import dev.lethe.cli.rig.Rig;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Memory;
import dev.lethe.core.entry.Entry;
import org.junit.jupiter.api.Test;

class LifecycleTest {
  @Test
  void anErasureAfterASavepointCountsWhatWasWrittenBeforeIt() {
    try (Rig rig = new Rig()) {
      Job job = rig.start(2);
      rig.send(Command.write("ada", Memory.ofText("one")));
      assertThat(rig.texts("ada")).containsExactly("one");
      String savepoint = job.savepoint();
      job.cancel();
      rig.start(1, savepoint);
      assertThat(rig.resultOf(rig.plain(rig.topics().commands(), 0, "{"))).isPresent();
      assertThat(rig.send(Command.erase("ada")).memories()).isEqualTo(1);
      assertThat(rig.entries(Entry.Erased.class)).hasSize(1);
    }
  }
}
