package dev.lethe.store.finality;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.core.certificate.Verdict;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.CommandWriter;
import dev.lethe.core.command.Memory;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.input.InputPartition;
import dev.lethe.core.input.Lane;
import dev.lethe.store.HaltException;
import dev.lethe.store.drill.Adversary;
import dev.lethe.store.drill.Site;
import dev.lethe.store.drill.Steps;
import dev.lethe.store.drill.Tripwire.Fault;
import dev.lethe.store.restore.Restore;
import dev.lethe.store.vault.FakeKms;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class DestructionTest {
  @AutoClose final Site site = new Site();

  @Test
  void destructionInMidRotationThatKeepsCrashingEndsFinalAndNothingOpens() {
    Steps job = site.start();
    site.write("alice", "alice's");
    site.write("bob", "bob's");
    job.settle();
    Adversary adversary = new Adversary();
    adversary.takeTables(site.store().db(), "lethe");
    String backup = site.backup();
    site.erase("alice");
    job.until(Step.EXPORTING);
    long alice = site.status("alice").index();
    site.send(
        Lane.WRITES, null, CommandWriter.toJson(Command.write("carol", Memory.ofText("unread"))));
    adversary.takeTables(site.store().db(), "lethe");
    assertThat(adversary.attack(site.store().vault()).rows()).containsExactly("alice's", "bob's");

    int n = 1;
    while (site.tripwire
        .during(n, Fault.CRASH_AFTER, () -> Destruction.run(site.store()))
        .isPresent()) {
      n++;
    }
    Destruction.Outcome outcome = Destruction.run(site.store());

    assertThat(n).isGreaterThan(3);
    assertThat(outcome.blockedBy()).isNull();
    Verdict verdict = site.verdict(outcome.index(), null);
    assertThat(verdict.everyone()).isTrue();
    assertThat(verdict.finality().input()).isEqualTo("no longer served");
    assertThat(site.verdict(alice, "alice").stage()).isEqualTo("final");
    assertThat(site.entries(Entry.Destroyed.class)).hasSize(1);
    assertThat(site.entries(Entry.Final.class)).hasSize(2);
    InputPartition writes = new InputPartition(Lane.WRITES, 0);
    assertThat(site.store().kafka().starts(List.of(writes))).containsEntry(writes, 3L);
    assertThat(site.store().vault().roots()).isEmpty();
    assertThat(adversary.attack(site.store().vault()).rows()).isEmpty();
    assertThatThrownBy(() -> new Finaliser(job.store()).step(0)).isInstanceOf(HaltException.class);
    assertThatThrownBy(site::start)
        .isInstanceOf(HaltException.class)
        .hasMessageContaining("destroyed");

    site.load(backup);
    assertThatThrownBy(() -> Restore.run(site.store(), (done, of) -> {}))
        .hasMessageContaining("was destroyed");
    assertThatThrownBy(() -> site.recall("bob")).hasMessageContaining("was destroyed");
  }

  @Test
  void destructionStaysAnchoredUntilKmsHasDeletedTheRoot() {
    try (FakeKms kms = new FakeKms()) {
      site.vaults = () -> kms.vault("test", false);
      site.start().settle();

      Destruction.Outcome waiting = Destruction.run(site.store());
      assertThat(waiting.blockedBy()).contains("due at");
      assertThat(site.verdict(waiting.index(), null).stage()).isEqualTo("anchored");

      kms.advance(Duration.ofDays(7));
      assertThat(Destruction.run(site.store()))
          .isEqualTo(new Destruction.Outcome(waiting.index(), null));
      assertThat(site.verdict(waiting.index(), null).finality().input()).isEqualTo("destroyed");
    }
  }
}
