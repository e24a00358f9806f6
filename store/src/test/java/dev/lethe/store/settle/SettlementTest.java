package dev.lethe.store.settle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.core.certificate.Verdict;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Limits;
import dev.lethe.core.command.Location;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Subject;
import dev.lethe.core.command.Verb;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.Pepper;
import dev.lethe.core.subject.SubjectKey;
import dev.lethe.store.drill.Adversary;
import dev.lethe.store.drill.Site;
import dev.lethe.store.drill.Steps;
import dev.lethe.store.finality.Sources;
import dev.lethe.store.restore.Restore;
import dev.lethe.store.subject.Standing;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SettlementTest {
  private static final Subject BOB = Subject.of("bob");

  @AutoClose final Site site = new Site();
  private final Steps job = site.start();

  @Test
  void anErasureUnderAnAliasesHold_waitsAndThenTakesBothIds() {
    site.write("bob", "own");
    site.write("slack:1", "aliased");
    site.send(Command.link(BOB, "slack:1"));
    site.send(Command.order(Verb.HOLD, "slack:1").withId("case"));
    site.send(Command.erase("bob").withId("dsr"));
    site.write("bob", "during the hold");
    job.settle();

    assertThat(site.texts("bob")).containsExactly("own", "aliased", "during the hold");
    Verdict deferral = site.verdict(Standing.of(site.store(), BOB).deferral(), "bob");
    assertThat(deferral.stage()).isEqualTo("deferred");

    site.send(Command.order(Verb.RELEASE, "bob").withId("case"));
    job.settle();

    assertThat(site.recall("bob")).isEmpty();
    assertThat(site.recall("slack:1")).isEmpty();
    assertThat(site.verdict("bob").stage()).isEqualTo("final");
    assertThat(site.verdict("bob").memories()).isEqualTo(3);
    assertThat(site.entries(Entry.Confirmed.class)).hasSize(1);
  }

  @Test
  void aSharedMemory_isHeldByEitherPersonAndDiesWithEither() {
    site.write("carol", "carol's own");
    site.send(Command.write("bob", Memory.ofText("flatmates")).sharedWith("carol"));
    site.send(Command.order(Verb.HOLD, "carol"));
    site.erase("bob");
    job.settle();
    assertThat(site.texts("carol")).containsExactly("carol's own", "flatmates");

    site.send(Command.order(Verb.RELEASE, "carol"));
    site.send(Command.write("carol", Memory.ofText("late")).sharedWith("bob"));
    job.settle();

    assertThat(site.texts("carol")).containsExactly("carol's own");
    assertThat(site.verdict("bob").memories()).isEqualTo(1);
    assertThat(site.entries(Entry.Refused.class))
        .extracting(Entry.Refused::code)
        .containsExactly("subject-erased");
  }

  @Test
  void partialErasures_leaveTheSurvivorsReadableFromAnOlderBackupAndNothingElse() {
    site.send(Command.write("bob", Memory.ofText("forgotten").withId("m-1")));
    site.send(Command.write("bob", Memory.ofText("advert").withPurpose("Ads")));
    site.send(Command.write("bob", Memory.ofText("survivor").withId("m-2")));
    site.send(Command.write("bob", Memory.ofText("not final").withId("m-3")));
    site.send(Command.write("bob", Memory.ofText("brief").withExpiry(Instant.now())));
    job.settle();
    site.close();
    String backup = site.backup();

    Steps next = site.start();
    site.send(Command.order(Verb.FORGET, "bob").withId("m-1"));
    site.send(Command.erasePurposes(BOB, "ads"));
    site.send(Command.write("bob", Memory.ofText("another advert").withPurpose("ads")));
    site.ringExpiries();
    next.settle();
    site.send(Command.order(Verb.FORGET, "bob").withId("m-3"));
    next.commit().anchor();

    assertThat(site.texts("bob")).containsExactly("survivor");
    assertThat(site.entries(Entry.ErasedPart.class))
        .extracting(Entry.ErasedPart::memories)
        .containsExactly(1L, 1L, 1L);
    assertThat(site.entries(Entry.Expired.class))
        .extracting(Entry.Expired::memories)
        .containsExactly(1L);

    site.load(backup);
    assertThat(Restore.run(site.store(), (done, all) -> {})).isPresent();
    Steps restored = site.start();
    assertThat(site.texts("bob")).containsExactly("survivor");
    site.send(Command.write("bob", Memory.ofText("replaced").withId("m-2")));
    restored.settle();
    assertThat(site.texts("bob")).containsExactly("replaced");
  }

  @Test
  void aKeyThatAnAbortedCommitDrew_opensNothingOnceItsPeopleAreErased() {
    Adversary adversary = new Adversary();
    // So that the aborted key shares no parent with the ingest key, whose path is replaced anyway.
    takePlaces("before");
    site.write("dan", "text");
    job.commit();
    site.send(Command.write("bob", Memory.ofText("flatmates")).sharedWith("carol"));
    job.abort(tx -> adversary.takeTables(tx, "lethe"));
    takePlaces("after");
    assertThat(adversary.attack(site.store().vault()).rows()).contains("flatmates");

    Steps next = site.start().commit();
    site.erase("carol");
    next.settle();

    adversary.takeTables(site.store().db(), "lethe");
    assertThat(adversary.attack(site.store().vault()).rows()).containsExactly("text");
  }

  @Test
  void aSurvivorsKey_doesNotOpenTheAbortedRowThatHadItsSerial() {
    Adversary adversary = new Adversary();
    site.send(shared("first", "m-0"));
    job.commit();
    site.send(shared("survivor", "m-1"));
    site.send(shared("forgotten", "m-2"));
    job.abort(tx -> adversary.takeTables(tx, "lethe"));
    // One entry, so each write now gets the log index that the next one had.
    Sources.record(site.store(), "elsewhere");
    job.commit();

    site.send(Command.order(Verb.FORGET, "bob").withId("m-2"));
    job.settle();

    adversary.takeTables(site.store().db(), "lethe");
    assertThat(adversary.attack(site.store().vault()).rows()).containsOnly("first", "survivor");
  }

  @Test
  void aSharedWriteOlderThanItsForget_isRefused() {
    site.send(Command.order(Verb.FORGET, "carol").withId("m"));
    site.send(shared("late", "m").withTime(Instant.EPOCH));
    site.send(shared("new", "m"));
    job.commit().anchor();

    assertThat(site.texts("bob")).containsExactly("new");
    assertThat(site.entries(Entry.Refused.class)).hasSize(1);
  }

  @Test
  void aDeferredForget_sparesAnAliasThatIsUnlinkedMeanwhile() {
    site.send(Command.write("bob", Memory.ofText("bob's").withId("m")));
    site.send(Command.write("rob", Memory.ofText("rob's, and held").withId("m")));
    site.send(Command.link(BOB, "rob"));
    site.send(Command.order(Verb.HOLD, "rob"));
    site.send(Command.order(Verb.FORGET, "bob").withId("m"));
    site.send(Command.unlink(BOB, "rob"));
    job.commit().anchor();

    assertThat(site.texts("bob")).isEmpty();
    assertThat(site.texts("rob")).containsExactly("rob's, and held");
  }

  @Test
  void commandsAtEveryLimit_fitTheirEntriesAndTheNextIsRefused() {
    String emoji = "\uD83D\uDE00";
    String longest = emoji.repeat(Limits.ID_CHARACTERS);
    Subject wide = Subject.of(emoji.repeat(Limits.LABEL_CHARACTERS), longest);
    List<String> records = Collections.nCopies(4, emoji.repeat(Limits.ID_CHARACTERS - 8));
    site.send(Command.lineage(wide, new Location("s".repeat(64), records, longest, false)));
    for (int i = 0; i < Limits.IDS_PER_PERSON; i++) {
      site.send(Command.link(BOB, "alias-" + i));
    }
    // With the person's own ids, these are the most places that one forget can name.
    for (int i = 0; i < 144; i++) {
      site.send(Command.write("bob", Memory.ofText("shared").withId("m")).sharedWith("other-" + i));
    }
    site.send(Command.order(Verb.HOLD, "bob"));
    site.send(Command.order(Verb.FORGET, "bob").withId("m"));
    site.send(shared("one too many", "m"));
    site.send(Command.order(Verb.FORGET, "bob").withId("m"));
    site.erase("bob");
    site.send(Command.order(Verb.RELEASE, "bob"));
    job.settle();

    assertThat(site.entries(Entry.Traced.class)).hasSize(1);
    assertThat(site.entries(Entry.Refused.class))
        .extracting(Entry.Refused::code)
        .containsExactly("too-many-aliases", "too-many-memories");
    assertThat(site.entries(Entry.Erasure.class))
        .extracting(Entry.Erasure::memories)
        .containsExactly(144L, 1L);
    assertThat(site.verdict("bob").stage()).isEqualTo("final");
  }

  private static Command shared(String text, String id) {
    return Command.write("bob", Memory.ofText(text).withId(id)).sharedWith("carol");
  }

  /** Makes keys as an operator does, enough to move on to another inner key. */
  private void takePlaces(String name) {
    Pepper pepper = site.store().pepper();
    Set<Owner> owners =
        IntStream.range(0, 20)
            .mapToObj(i -> new Owner(pepper.identify(Subject.of(name + i)).ref(), 0))
            .collect(Collectors.toSet());
    site.store().keyring().obtain(job.fence(), owners).values().forEach(SubjectKey::close);
  }
}
