package dev.lethe.store.finality;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Stage;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.input.Lane;
import dev.lethe.core.seal.SealedRecord;
import dev.lethe.store.HaltException;
import dev.lethe.store.Store;
import dev.lethe.store.drill.Site;
import dev.lethe.store.drill.Steps;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class RotationTest {
  @AutoClose final Site site = new Site();
  private Steps job;

  @BeforeEach
  void eraseAlice() {
    job = site.start();
    site.write("alice", "alice's");
    site.write("bob", "bob's");
    site.erase("alice");
  }

  @Test
  void erasureAfterTheStartWaitsForTheNextRotation() {
    job.until(Step.REKEYING);
    site.erase("bob");
    job.until(() -> site.status("alice").stage() == Stage.FINAL);
    assertThat(site.status("bob").stage()).isEqualTo(Stage.ANCHORED);

    job.settle();
    assertThat(site.verdict("alice").finality().rotation()).isEqualTo(1);
    assertThat(site.verdict("bob").finality().rotation()).isEqualTo(2);
  }

  @Test
  void oldIngestKeyStaysUntilItsRecordsAreCommittedAndAnchored() {
    byte[] slow = site.seal(Command.write("bob", Memory.ofText("slow")));
    long oldKey = SealedRecord.keyId(slow);
    job.until(Step.ANNOUNCING);
    site.send(Lane.WRITES, null, slow);
    Finaliser finaliser = new Finaliser(site.store());
    long anchored = job.anchor();

    assertThat(stepsUntilStuck(finaliser, anchored)).isEqualTo(Step.DRAINING);
    job.commit();
    assertThat(stepsUntilStuck(finaliser, anchored)).isEqualTo(Step.SHREDDING);
    assertThat(site.store().keyring().ingestKey(oldKey)).isPresent();

    job.settle();
    assertThat(site.store().keyring().ingestKey(oldKey)).isEmpty();
    assertThat(site.texts("bob")).containsExactly("bob's", "slow");
  }

  @Test
  void rootIsKeptWhenTheExportHasGoneMissing() throws IOException {
    job.until(Step.DESTROYING);
    Files.move(site.folder.resolve("keyring/000000"), site.folder.resolve("elsewhere"));

    assertThatThrownBy(job::settle).hasMessageContaining("export 1 has gone missing");
    assertThat(site.store().vault().roots()).hasSize(2);
  }

  @Test
  void destructionOfARootThatWasCutShortIsFinished() throws IOException {
    job.until(Step.DESTROYING);
    String root = site.store().db().get(Rotation::latest).orElseThrow().oldRoot();
    Path dying = site.folder.resolve("vault/" + root + ".root.dying");
    Files.move(site.folder.resolve("vault/" + root + ".root"), dying);

    site.start().settle();

    assertThat(dying).doesNotExist();
    assertThat(site.verdict("alice").finality().destroyedRoot()).isEqualTo(root);
  }

  @Test
  void twoFinalisersTakingTurnsLogOneFinalEntry() {
    try (Store other = new Store(site)) {
      Finaliser rival = new Finaliser(other);
      job.until(
          () -> {
            rival.step(job.anchor());
            return site.status("alice").stage() == Stage.FINAL;
          });
    }
    job.settle();

    assertThat(site.entries(Entry.Rotated.class)).hasSize(1);
    assertThat(site.entries(Entry.Final.class)).hasSize(1);
    assertThat(site.texts("bob")).containsExactly("bob's");
  }

  @Test
  void tableThatCallsAnErasureFinalIsNotBelieved() {
    job.commit().anchor();
    site.update("INSERT INTO lethe.final_erasures VALUES (?, 0)", site.status("alice").index());

    assertThatThrownBy(() -> site.status("alice"))
        .isInstanceOf(HaltException.class)
        .hasMessageContaining("does not bear out");
  }

  private Step stepsUntilStuck(Finaliser finaliser, long anchored) {
    for (boolean moved = true; moved; ) {
      moved = finaliser.step(anchored);
    }
    return site.store().db().get(Rotation::latest).orElseThrow().step();
  }
}
