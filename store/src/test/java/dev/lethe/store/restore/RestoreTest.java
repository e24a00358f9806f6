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
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.Pepper;
import dev.lethe.core.subject.Ref;
import dev.lethe.embedded.KafkaBroker;
import dev.lethe.store.HaltException;
import dev.lethe.store.Head;
import dev.lethe.store.Store;
import dev.lethe.store.drill.Adversary;
import dev.lethe.store.drill.Site;
import dev.lethe.store.drill.Steps;
import dev.lethe.store.drill.Tripwire.Fault;
import dev.lethe.store.finality.Step;
import dev.lethe.store.log.Anchorer;
import dev.lethe.store.log.Integrator;
import dev.lethe.store.log.LogTable;
import dev.lethe.store.log.LogUpdate;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RestoreTest {
  private static final int CROWD = 40;

  @AutoClose final Site site = new Site();
  private Steps job;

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

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void lostDatabasesFilesStayClosedForSomeoneErasedLater(boolean behindTheAnchor) {
    populate();
    site.erase("person-0");
    job.settle();
    // Away from the ingest key, whose path the next rotation replaces anyway.
    takePlaces(1);
    String backup = site.backup();
    site.write("newcomer", "newcomer's");
    job.commit();
    Adversary adversary = new Adversary();
    adversary.takeTables(site.store().db(), "lethe");
    if (behindTheAnchor) {
      job.until(() -> true);
    }

    site.load(backup);
    assertThat(Restore.run(site.store(), (done, of) -> {}).isPresent()).isEqualTo(behindTheAnchor);
    job = site.start();
    // Others come first this time, so that the erasure's own path misses the lost key's place.
    takePlaces(2);
    job.settle();
    site.erase("newcomer");
    job.settle();

    adversary.takeTables(site.store().db(), "lethe");
    assertThat(adversary.attack(site.store().vault()).rows())
        .hasSize(CROWD - 1)
        .doesNotContain("newcomer's");
  }

  @Test
  void backupOfAnAbandonedHistoryIsRefusedAndRestoresWhatBothHistoriesShare() {
    populate();
    String early = site.backup();
    IntStream.range(0, 2 * CROWD).forEach(i -> site.write("late-" + i, "late"));
    job.commit();
    site.erase("late-3");
    job.commit();
    String abandoned = site.backup();

    site.load(early);
    site.start().commit().anchor();
    site.load(abandoned);
    assertRefused("differs from the anchored log");
    site.load(early);
    assertThat(restore()).containsExactly(2L * CROWD, 2L * CROWD - 1, 1L, 0L, 0L);
    site.start().settle();

    site.load(abandoned);
    assertThat(restore()).containsExactly(2L * CROWD, 0L, 0L, 2L * CROWD, 2L * CROWD - 1);
    job = site.start();
    IntStream.range(4, 2 * CROWD).forEach(i -> site.write("late-" + i, "again"));
    job.settle();
    assertIntactExcept();
    IntStream.range(4, 2 * CROWD)
        .forEach(i -> assertThat(site.texts("late-" + i)).containsExactly("again"));
  }

  @Test
  void placesThatTwoHistoriesGaveOutHoldOnlyTheExportsKeysAfterwards() {
    populate();
    String early = site.backup();
    site.write("person-0", "anchored");
    job.commit().anchor();
    IntStream.range(0, 2 * CROWD).forEach(i -> site.write("late-" + i, "late"));
    job.commit();
    String abandoned = site.backup();
    site.load(early);
    restore();
    // The job reads the late writes again, and gives them new inner keys that it never exports.
    site.start().settle();

    site.load(abandoned);
    restore();
    job = site.start();
    IntStream.range(0, 2 * CROWD).forEach(i -> site.write("late-" + i, "again"));
    job.settle();

    IntStream.range(0, 2 * CROWD)
        .forEach(i -> assertThat(site.texts("late-" + i)).containsExactly("again"));
    assertIntactExcept(0);
  }

  @Test
  void jobOnAnotherCopyOfTheDatabaseNeverTakesTheOthersAnchorForItsOwn() {
    populate();
    String backup = site.backup();
    try (Store stale = new Store(site)) {
      Anchorer anchorer = new Anchorer(stale);
      anchorer.size();
      Integrator integrator = new Integrator(stale, Duration.ZERO);
      site.erase("person-0");
      job.commit();
      LogUpdate update = integrator.step().orElseThrow();

      site.load(backup);
      site.write("person-1", "more");
      site.start().settle();

      assertThatThrownBy(() -> anchorer.apply(update)).isInstanceOf(HaltException.class);
      assertThatThrownBy(anchorer::size).isInstanceOf(HaltException.class);
    }
  }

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

  private void populate() {
    job = site.start();
    IntStream.range(0, CROWD).forEach(i -> site.write("person-" + i, "text " + i));
    job.settle();
  }

  private void takePlaces(long group) {
    Set<Owner> owners =
        LongStream.range(0, CROWD)
            .mapToObj(i -> new Owner(new Ref(group, i, 0, 0), 0))
            .collect(Collectors.toSet());
    job.store().keyring().obtain(job.fence(), owners);
  }

  /** Returns lacked, recovered, erased, lost and keysLost. */
  private List<Long> restore() {
    Entry.Restored r = Restore.run(site.store(), (done, of) -> {}).orElseThrow();
    return List.of(r.lacked(), r.recovered(), r.erased(), r.lost(), r.keysLost());
  }

  private void assertRefused(String why) {
    assertThatThrownBy(site::start).isInstanceOf(HaltException.class).hasMessageContaining(why);
    assertThatThrownBy(() -> site.recall("person-0"))
        .isInstanceOf(HaltException.class)
        .hasMessageContaining(why);
  }

  private void assertIntactExcept(Integer... others) {
    IntStream.range(0, CROWD)
        .filter(i -> !List.of(others).contains(i))
        .forEach(i -> assertThat(site.texts("person-" + i)).containsExactly("text " + i));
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
