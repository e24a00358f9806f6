package dev.lethe.store.restore;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.CommandWriter;
import dev.lethe.core.command.Location;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Subject;
import dev.lethe.core.command.Verb;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.input.Lane;
import dev.lethe.store.drill.Adversary;
import dev.lethe.store.drill.Site;
import dev.lethe.store.drill.Steps;
import dev.lethe.store.drill.Tripwire.Fault;
import dev.lethe.store.finality.Step;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Restores across partial erasures, each of which gave its subject another key. */
class ReplacedKeysTest {
  @AutoClose final Site site = new Site();
  private Steps job = site.start();

  @Test
  void newerBackupAfterAnOlderOne_reportsJustTheRowsThatAKeyWasReplacedWithout() {
    write("bob", "m-1", "forgotten");
    write("bob", "m-2", "survivor");
    String older = settledBackup();
    write("bob", "m-3", "severed");
    write("carol", "m-1", "only in the newer backup");
    String newer = backupAfterARotation();

    site.load(older);
    assertThat(restore()).containsExactly(2L, 0L, 0L, 2L);
    long severed = lastLost().get(0);
    job = site.start();
    forget("bob", "m-1");
    job.settle();

    restoreWithCrashes(
        newer,
        () -> {
          assertThat(lastReport()).containsExactly(1L, 0L, 0L, 1L);
          assertThat(lastLost()).containsExactly(severed);
          assertThat(site.texts("bob")).containsExactly("survivor");
          assertThat(site.texts("carol")).containsExactly("only in the newer backup");
        });
  }

  @Test
  void newerBackupWhoseReplacedKeyWasNeverExported_opensUnderTheEarlierKey() {
    site.write("bob", "survivor");
    String older = backupAfterARotation();
    site.send(Command.write("bob", Memory.ofText("brief").withExpiry(Instant.EPOCH)));
    site.erase("someone else");
    job.settle();
    site.update("UPDATE lethe.expiries SET due_ms = 1 WHERE true");
    job.commit();
    Command clear = Command.write("bob", Memory.ofText("under the abandoned key"));
    site.send(Lane.WRITES, null, CommandWriter.toJson(clear));
    job.commit().anchor();
    assertThat(site.entries(Entry.Expired.class)).hasSize(1);
    String newer = site.backup();

    site.load(older);
    assertThat(restore()).containsExactly(2L, 1L, 0L, 1L);
    // Exported, with the clear record still in Kafka.
    site.start().until(Step.DESTROYING);

    site.load(newer);
    assertThat(restore()).containsExactly(1L, 1L, 0L, 0L);
    site.start().settle();
    assertThat(site.texts("bob")).containsExactly("survivor", "under the abandoned key");
  }

  @Test
  void erasedPurpose_takesTheVersionsThatHadAnotherOneAlong() {
    write("bob", "m-1", "in the backup");
    write("bob", "m-3", "untouched");
    String backup = settledBackup();
    write("bob", "m-2", "after the backup");
    for (String id : List.of("m-1", "m-2")) {
      site.send(Command.write("bob", Memory.ofText("advert").withId(id).withPurpose("ads")));
    }
    site.send(Command.erasePurposes(Subject.of("bob"), "ads"));
    site.send(
        Command.write("bob", Memory.ofText("later, and dated early").withId("m-2"))
            .withTime(Instant.EPOCH));
    job.commit().anchor();
    List<String> left = List.of("later, and dated early", "untouched");
    assertThat(site.texts("bob")).isEqualTo(left);

    site.load(backup);
    Adversary adversary = new Adversary();
    adversary.takeTables(site.store().db(), "lethe");
    restore();
    site.start().settle();

    assertThat(site.texts("bob")).isEqualTo(left);
    adversary.takeTables(site.store().db(), "lethe");
    adversary.takeFiles(site.folder.resolve("keyring"));
    assertThat(adversary.attack(site.store().vault()).rows()).hasSameElementsAs(left);
  }

  @Test
  void newerBackupWhoseKeyTheExportLacks_reportsTheKeyItsRowsAndItsNotesThroughAnyCrash() {
    String older = settledBackup();
    write("bob", "m-1", "under a key that was never exported");
    site.send(Command.lineage(Subject.of("bob"), Location.of("warehouse", "record")));
    job.commit().anchor();
    String newer = site.backup();
    site.load(older);
    restore();
    long original = indexOfFirstWrite();
    site.start().settle();

    restoreWithCrashes(
        newer,
        () -> {
          assertThat(lastReport()).containsExactly(1L, 0L, 0L, 1L);
          assertThat(lastLost()).containsExactly(original);
          assertThat(last(Entry.Restored.class))
              .extracting(Entry.Restored::keysLost, Entry.Restored::notesLost)
              .containsExactly(1L, 1L);
        });
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void forgetInAnotherHistoryUnderAnotherKey_holdsForTheBackupsRowsAndForKafkas(boolean deferred) {
    write("carol", "m-1", "in both backups");
    String older = settledBackup();
    write("bob", "m-1", "forgotten, in the newer backup");
    write("carol", "m-2", "under a key that both histories had");
    site.write("bob", "without an id");
    job.commit().anchor();
    String newer = site.backup();
    write("bob", "m-2", "forgotten, only in Kafka");
    job.commit().anchor();

    site.load(older);
    restore();
    job = site.start();
    if (deferred) {
      site.send(Command.order(Verb.HOLD, "bob"));
    }
    forget("bob", "m-1");
    forget("bob", "m-2");
    forget("carol", "m-1");
    job.commit().anchor();

    site.load(newer);
    assertThat(restore()).containsExactly(2L, 0L, 0L, 2L);
    site.send(Command.order(Verb.RELEASE, "bob"));
    site.start().settle();
    assertThat(site.texts("bob")).containsExactly("without an id");
    assertThat(site.texts("carol")).containsExactly("under a key that both histories had");
  }

  @Test
  void forgetInAHistoryThatLackedASharedMemory_holdsWhenANewerBackupHasIt() {
    site.send(Command.write("bob", Memory.ofText("in both backups")).sharedWith("carol"));
    String older = settledBackup();
    site.send(Command.write("bob", Memory.ofText("forgotten").withId("m-1")).sharedWith("carol"));
    String newer = backupAfterARotation();

    site.load(older);
    assertThat(restore()).containsExactly(1L, 0L, 0L, 1L);
    forget("bob", "m-1");
    site.start().commit().anchor();

    site.load(newer);
    restore();
    assertThat(site.texts("carol")).containsExactly("in both backups");
  }

  @Test
  void historyWhoseClockWasAhead_hasItsSeveredRowsReportedAllTheSame() {
    write("bob", "m-1", "forgotten");
    String older = settledBackup();
    site.update("UPDATE lethe.head SET fence = fence + ?", TimeUnit.HOURS.toMicros(1));
    write("bob", "m-2", "severed");
    site.erase("someone");
    site.start().settle();
    String newer = site.backup();

    site.load(older);
    restore();
    forget("bob", "m-1");
    site.start().settle();

    site.load(newer);
    assertThat(restore()).containsExactly(1L, 0L, 0L, 1L);
  }

  private String settledBackup() {
    job.settle();
    return site.backup();
  }

  /** The rotation exports the keys so far, and ends Kafka's copies of the writes so far. */
  private String backupAfterARotation() {
    site.erase("someone");
    return settledBackup();
  }

  private long indexOfFirstWrite() {
    return site.entries(Entry.class).stream()
        .takeWhile(entry -> !(entry instanceof Entry.Stored))
        .count();
  }

  private void write(String subject, String id, String text) {
    site.send(Command.write(subject, Memory.ofText(text).withId(id)));
  }

  private void forget(String subject, String id) {
    site.send(Command.order(Verb.FORGET, subject).withId(id));
  }

  /** Restores a backup again and again, with a crash at a later step each time, and then none. */
  private void restoreWithCrashes(String backup, Runnable check) {
    int n = 0;
    for (boolean crashed = true; crashed; n += 2) {
      site.load(backup);
      crashed = site.tripwire.during(n + 1, Fault.CRASH_AFTER, this::restore).isPresent();
      site.close();
      Restore.run(site.store(), (done, of) -> {});
      check.run();
    }
    assertThat(n).isGreaterThan(10);
  }

  private List<Long> restore() {
    assertThat(Restore.run(site.store(), (done, of) -> {})).isPresent();
    return lastReport();
  }

  /** Returns lacked, recovered, erased and lost. */
  private List<Long> lastReport() {
    Entry.Restored r = last(Entry.Restored.class);
    return List.of(r.lacked(), r.recovered(), r.erased(), r.lost());
  }

  private List<Long> lastLost() {
    return last(Entry.Lost.class).writes().stream()
        .flatMap(range -> LongStream.rangeClosed(range[0], range[1]).boxed())
        .toList();
  }

  private <T extends Entry> T last(Class<T> type) {
    List<T> entries = site.entries(type);
    return entries.get(entries.size() - 1);
  }
}
