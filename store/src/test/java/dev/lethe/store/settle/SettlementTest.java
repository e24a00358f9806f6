package dev.lethe.store.settle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.core.certificate.Verdict;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Subject;
import dev.lethe.core.command.Verb;
import dev.lethe.core.entry.Entry;
import dev.lethe.store.drill.Site;
import dev.lethe.store.drill.Steps;
import dev.lethe.store.restore.Restore;
import dev.lethe.store.subject.Expiries;
import dev.lethe.store.subject.Standing;
import java.time.Instant;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class SettlementTest {
  private static final Subject BOB = Subject.of("bob");

  private final Site site = new Site();
  private final Steps job = site.start();

  @AfterEach
  void close() {
    site.close();
  }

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
    next.until(
        () ->
            !next.commit()
                .store()
                .db()
                .get(tx -> Expiries.until(tx, Long.MAX_VALUE, 1))
                .iterator()
                .hasNext());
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
}
