package dev.lethe.store.settle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Subject;
import dev.lethe.core.command.Verb;
import dev.lethe.core.entry.Entry;
import dev.lethe.store.drill.Site;
import dev.lethe.store.drill.Steps;
import dev.lethe.store.restore.Restore;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Whom a hold binds. */
class HoldsTest {
  @AutoClose final Site site = new Site();
  private final Steps job = site.start();

  @Test
  void aHoldOnSomeoneWhoNoLongerSharesAMemory_defersNothingEvenAfterARestore() {
    Memory memory = Memory.ofText("flatmates").withId("m").withPurpose("ads");
    for (String id : List.of("forgot", "withdrew", "again", "still")) {
      site.send(Command.write(id, memory).sharedWith("carol"));
    }
    site.send(Command.write("still", Memory.ofText("kept")).sharedWith("carol"));
    site.send(Command.write("lapsed", memory.withExpiry(Instant.EPOCH)).sharedWith("carol"));
    job.commit();
    site.update("UPDATE lethe.expiries SET due_ms = 1 WHERE true");
    for (String id : List.of("forgot", "again", "still")) {
      site.send(Command.order(Verb.FORGET, id).withId("m"));
    }
    site.send(Command.erasePurposes(Subject.of("withdrew"), "ads"));
    site.send(Command.write("again", memory).sharedWith("carol"));
    site.send(Command.order(Verb.HOLD, "carol"));
    job.commit().anchor();
    site.close();
    String backup = site.backup();
    site.send(Command.order(Verb.EXPORT, "carol"));
    site.start().commit().anchor();
    site.load(backup);
    assertThat(Restore.run(site.store(), (done, all) -> {})).isPresent();

    List<String> people = List.of("forgot", "withdrew", "lapsed", "again", "still");
    people.forEach(site::erase);
    site.start().commit().anchor();

    assertThat(people.stream().filter(id -> site.recall(id).isEmpty()))
        .containsExactly("forgot", "withdrew", "lapsed");
    assertThat(site.entries(Entry.Deferred.class)).hasSize(2);
    long groupKeys =
        site.store()
            .db()
            .get(
                tx ->
                    tx.number(
                        "SELECT count(*) FROM lethe.keyring"
                            + " WHERE substring(owner, 25, 8) = '\\x0000000000000001'"));
    assertThat(groupKeys).as("an emptied group's key goes with its people").isEqualTo(2);
  }

  @Test
  void aLinkToAnErasedSubjectUnderAHold_destroysNothingUntilItIsSentAfterTheRelease() {
    Command link = Command.link(Subject.of("bob"), "slack:1").withId("link-1");
    site.write("slack:1", "evidence");
    site.erase("bob");
    site.send(Command.order(Verb.HOLD, "bob"));
    site.send(link);
    job.commit().anchor();

    assertThat(site.texts("slack:1")).containsExactly("evidence");
    assertThat(site.entries(Entry.Refused.class))
        .extracting(Entry.Refused::code)
        .containsExactly("subject-held");

    site.send(Command.order(Verb.RELEASE, "bob"));
    site.send(link);
    job.commit().anchor();

    assertThat(site.recall("slack:1")).isEmpty();
  }
}
