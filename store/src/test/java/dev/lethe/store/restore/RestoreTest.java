package dev.lethe.store.restore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.CommandWriter;
import dev.lethe.core.command.Memory;
import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.input.Lane;
import dev.lethe.core.note.Checkpoint;
import dev.lethe.embedded.KafkaBroker;
import dev.lethe.store.HaltException;
import dev.lethe.store.Head;
import dev.lethe.store.drill.Adversary;
import dev.lethe.store.drill.Tripwire.Fault;
import dev.lethe.store.finality.Step;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Restores of an older database, an empty one, or an older Kafka. */
class RestoreTest extends RestoreDrill {

  @Test
  void backupFromBeforeSeveralRotationsGivesBackEveryoneButTheErased() {
    populate();
    String backup = site.backup();
    site.write("person-1", "lost with its ingest key");
    for (String leaving : List.of("person-0", "person-20", "person-39")) {
      site.erase(leaving);
      job.settle();
    }
    site.send(Command.reopen("person-39"));
    site.write("person-39", "second life");
    site.write("person-2", "recovered");
    site.write("newcomer", "recovered too");
    site.write("person-3", "erased since");
    site.erase("person-3");
    job.commit().anchor();
    site.write("person-4", "never anchored");
    job.commit();
    Checkpoint before = site.log().checkpoint();

    site.load(backup);
    assertRefused("behind the anchored log");
    assertThat(restore()).containsExactly(5L, 3L, 1L, 1L, 0L);

    long[] lost = site.entries(Entry.Lost.class).get(0).writes().get(0);
    assertThat(lost[1]).isEqualTo(lost[0]);
    assertThat(((Entry.Stored) Entries.decode(site.log().entry(lost[0]))).from().offset())
        .isEqualTo(CROWD);
    job = site.start();
    site.write("person-0", "refused");
    site.write("person-3", "refused");
    job.settle();
    assertThat(site.entries(Entry.Refused.class)).hasSize(2);
    for (String gone : List.of("person-0", "person-3", "person-20")) {
      assertThat(site.recall(gone)).isEmpty();
      assertThat(site.verdict(gone).stage()).isEqualTo("final");
    }
    assertThat(site.texts("person-39")).containsExactly("second life");
    assertThat(site.texts("person-2")).containsExactly("text 2", "recovered");
    assertThat(site.texts("person-4")).containsExactly("text 4", "never anchored");
    assertThat(site.texts("newcomer")).containsExactly("recovered too");
    assertIntactExcept(0, 2, 3, 4, 20, 39);
    site.log().verifyExtends(before);
    site.log().verifyAll(progress -> {});
    assertThat(Restore.run(site.store(), (done, of) -> {})).isEmpty();

    // The same backup again. The rotation in between has taken the later writes' ingest key.
    site.load(backup);
    assertThat(restore()).containsExactly(6L, 0L, 0L, 6L, 0L);
    site.start().settle();
    assertThat(site.texts("person-39")).isEmpty();
    assertThat(site.recall("person-3")).isEmpty();
    assertIntactExcept(0, 3, 20, 39);
  }

  @Test
  void emptyDatabaseGetsTheTombstonesAndWhatKafkaStillOpens() {
    populate();
    site.erase("person-0");
    job.settle();
    site.write("person-1", "recent");
    job.settle();

    site.loseDatabase();
    assertThatThrownBy(site::start)
        .isInstanceOf(HaltException.class)
        .hasMessageContaining("the database is empty");
    assertThat(restore()).containsExactly(CROWD + 1L, 1L, 0L, (long) CROWD, 0L);

    site.start().settle();
    assertThat(site.verdict("person-0").stage()).isEqualTo("final");
    assertThat(site.texts("person-1")).containsExactly("recent");
    assertThat(site.texts("person-2")).isEmpty();
  }

  @Test
  void backupFromEachStepOfARotationRestores() {
    populate();
    site.erase("person-0");
    List<String> backups = new ArrayList<>();
    for (Step step : Step.values()) {
      job.until(step);
      backups.add(site.backup());
    }
    site.erase("person-20");
    job.settle();

    for (String backup : backups) {
      site.load(backup);
      assertThat(restore()).containsOnly(0L);
      site.start().settle();
      assertIntactExcept(0, 20);
      assertThat(site.store().vault().roots()).hasSize(1);
    }
    assertThat(site.entries(Entry.Final.class)).hasSize(2);
  }

  @Test
  void rootThatWasNeverExportedIsDestroyedAndItsBackupStillRestores() {
    populate();
    String early = site.backup();
    site.erase("person-0");
    job.until(Step.EXPORTING);
    String unexported = site.backup();

    for (String backup : List.of(early, unexported)) {
      site.load(backup);
      assertThat(restore()).containsOnly(0L);
      site.start().settle();
      assertIntactExcept(0);
      assertThat(site.verdict("person-0").stage()).isEqualTo("final");
      assertThat(site.store().vault().roots()).hasSize(1);
    }
  }

  @Test
  void backupThatLacksOnlyAnExportIsRefusedAndRestores() {
    populate();
    site.erase("person-0");
    job.until(Step.REKEYING);
    String backup = site.backup();
    job.until(Step.FINALISING);

    site.load(backup);
    assertRefused("behind the keyring export");
    assertThat(restore()).containsOnly(0L);
    site.start().settle();
    assertIntactExcept(0);
  }

  @Test
  void crashAtAnyStepOfARestoreIsMendedByRunningItAgain() {
    job = site.start();
    site.write("keeper", "text 0");
    List<String> kept = new ArrayList<>(List.of("text 0"));
    int n = 0;
    for (boolean crashed = true; crashed; ) {
      String leaving = "leaving-" + ++n;
      site.write(leaving, "text");
      job.settle();
      String backup = site.backup();
      site.erase(leaving);
      job.settle();
      kept.add("text " + n);
      site.write("keeper", "text " + n);
      job.commit().anchor();

      site.load(backup);
      crashed = site.tripwire.during(n, Fault.CRASH_AFTER, this::restore).isPresent();
      site.close();
      if (site.store().db().get(Head::read).condition().equals(Head.RESTORING)) {
        assertRefused("a restore has not finished");
      }
      Restore.run(site.store(), (done, of) -> {});

      assertThat(site.entries(Entry.Restored.class))
          .hasSize(n)
          .last()
          .extracting(Entry.Restored::lacked, Entry.Restored::recovered)
          .containsExactly(1L, 1L);
      job = site.start();
      job.settle();
      assertThat(site.recall(leaving)).isEmpty();
      assertThat(site.texts("keeper")).isEqualTo(kept);
    }
    assertThat(n).isGreaterThan(10);
  }

  @Test
  void clearInputThatTheBackupLacksStillHoldsUpTheErasure() {
    populate();
    String backup = site.backup();
    site.send(
        Lane.WRITES, null, CommandWriter.toJson(Command.write("person-0", Memory.ofText("clear"))));
    site.erase("person-0");
    job.commit().anchor();

    site.load(backup);
    assertThat(restore()).containsExactly(1L, 0L, 1L, 0L, 0L);
    site.start().settle();

    assertThat(site.verdict("person-0").finality().input()).isEqualTo("no longer served");
  }

  @Test
  void oldKafkaFolderStopsTheJobAndARestoreKeepsEveryCommittedWrite(@TempDir Path dir) {
    try (KafkaBroker kafka = KafkaBroker.start(dir.resolve("now"), 0)) {
      site.bootstrap = kafka.bootstrapServers();
      populate();
      Adversary.eachFile(
          dir.resolve("now/data"),
          (file, bytes) ->
              save(dir.resolve("old").resolve(dir.resolve("now").relativize(file)), bytes));
      site.erase("person-0");
      site.write("person-1", "anchored");
      job.settle();
      site.write("person-1", "only committed");
      job.commit();
      site.close();
    }
    try (KafkaBroker kafka = KafkaBroker.start(dir.resolve("old"), 0)) {
      site.bootstrap = kafka.bootstrapServers();
      assertThatThrownBy(site::start)
          .isInstanceOf(HaltException.class)
          .hasMessageContaining("Kafka has lost the end");

      assertThat(restore()).containsOnly(0L);
      job = site.start();
      site.write("person-1", "new");
      job.settle();

      assertThat(site.texts("person-1"))
          .containsExactly("text 1", "anchored", "only committed", "new");
      assertThat(site.recall("person-0")).isEmpty();
      assertIntactExcept(0, 1);
      site.close();
    }
  }

  private static void save(Path file, byte[] bytes) {
    try {
      Files.createDirectories(file.getParent());
      Files.write(file, bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
