package dev.lethe.cli.job;

import static dev.lethe.core.command.Outcome.APPLIED;
import static dev.lethe.core.command.Outcome.DEFERRED;
import static dev.lethe.core.command.Outcome.ERASED;
import static dev.lethe.core.command.Outcome.REFUSED;
import static dev.lethe.core.command.Outcome.STORED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.cli.rig.Job;
import dev.lethe.cli.rig.Rig;
import dev.lethe.console.request.Sequencer;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Result;
import dev.lethe.core.command.Subject;
import dev.lethe.core.command.Verb;
import dev.lethe.core.entry.Entry;
import dev.lethe.store.drill.Tripwire;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What the committer decides behind the backs of the real job's operators. */
class TiesTest {
  private static final Subject BOB = Subject.of("bob");

  /** A dozen of these fill a chunk, which is then loaded and passed on before the barrier. */
  private static final String LARGE = "x".repeat(400_000);

  @AutoClose final Rig rig = new Rig();

  @Test
  void writesThatRaceAnErasureThroughAnAlias_areReadAgainAndRefused() {
    AtomicBoolean armed = new AtomicBoolean();
    CompletableFuture<Boolean> released = new CompletableFuture<>();
    rig.hooks()
        .onCommit(
            (real, commit) -> {
              if (Phase.COMMIT.isCurrent() && Tripwire.hasWritten(real) && armed.getAndSet(false)) {
                released.join();
              }
              commit.proceed();
            });
    rig.set("restart-strategy.type", "fixed-delay")
        .set("restart-strategy.fixed-delay.attempts", "1")
        .set("restart-strategy.fixed-delay.delay", "10 ms")
        .start(2);
    rig.sendInOrder(Command.link(BOB, "slack:1"), write("slack:1", "at hand"), write("eve", "1"));

    armed.set(true);
    CompletableFuture<Result> erasure = rig.client().sendInOrder(Command.erase(BOB));
    List<CompletableFuture<Result>> racing;
    CompletableFuture<Result> bystander;
    try {
      rig.await("the erasure's commit", () -> !armed.get());
      bystander = rig.client().send(write("eve", "2"));
      racing = Stream.generate(() -> rig.client().send(write("slack:1", LARGE))).limit(12).toList();
      rig.await(
          "rows under the old key", () -> rig.number("SELECT count(*) FROM lethe.memories") > 3);
    } finally {
      released.complete(true);
    }

    assertThat(rig.answer(erasure).memories()).isEqualTo(1);
    assertThat(racing).extracting(write -> rig.answer(write).outcome()).containsOnly(REFUSED);
    assertThat(rig.answer(bystander).outcome()).isEqualTo(STORED);
    assertThat(rig.texts("eve")).containsExactly("1", "2");
    assertThat(rig.entries(Entry.Stored.class)).hasSize(3);
    assertThat(rig.number("SELECT count(*) FROM lethe.attempts")).isEqualTo(2);
  }

  @Test
  void counts_stayExactThroughAliasesGroupsPartialErasuresAndAHold() {
    rig.start(2);
    rig.sendInOrder(
        write("bob", "first").withId("m"),
        write("bob", "second").withId("m"),
        Command.write("bob", Memory.ofText("advert").withPurpose("ads")),
        write("slack:1", "aliased").withId("m"),
        write("slack:1", "aliased too"),
        write("carol", "hers").withId("c"),
        Command.link(BOB, "slack:1"));
    rig.sendInOrder(
        IntStream.range(0, 24)
            .mapToObj(i -> write("carol", LARGE).sharedWith("slack:1").withId("s" + i / 2))
            .toList());

    assertThat(rig.send(Command.order(Verb.FORGET, "slack:1").withId("m")).memories()).isEqualTo(2);
    assertThat(rig.send(Command.erasePurposes(BOB, "Ads")).memories()).isEqualTo(1);
    rig.send(Command.order(Verb.HOLD, "carol"));
    assertThat(
            rig.sendInOrder(Command.erase(BOB), Command.erase("carol"), write("carol", "held"))
                .subList(0, 2))
        .extracting(Result::outcome)
        .containsOnly(DEFERRED);
    rig.sendInOrder(write("bob", "anew").withId("m"), write("carol", "again").withId("c"));
    rig.send(Command.order(Verb.RELEASE, "carol"));

    // The twelve shared memories go with whoever is erased first.
    assertThat(rig.entries(Entry.Erased.class))
        .extracting(Entry.Erased::memories)
        .isIn(List.of(2L + 12, 2L), List.of(2L, 2L + 12));
    assertThat(rig.sendInOrder(write("bob", "late"), write("slack:1", "late")))
        .extracting(Result::outcome)
        .containsOnly(REFUSED);
    rig.sendInOrder(Command.reopen("slack:1"), write("slack:1", "new life"));
    assertThat(rig.send(Command.erase("slack:1")).memories()).isEqualTo(1);
  }

  @Test
  void expiredMemories_areDestroyedWithNoFurtherInputAndAfterAStartWithoutState() {
    Job first = rig.start(2);
    rig.sendInOrder(
        write("bob", "lasting"),
        expiring("brief", Duration.ZERO),
        expiring("shared", Duration.ZERO).sharedWith("carol"));
    rig.await("the first expiries", () -> expired() == 2);
    first.cancel();

    // This job puts its looks off to the next hour, so it is stopped first however slow that is.
    Job second = rig.set("lethe.keyring.rotation-interval", "1 h").start(2);
    Command.Write later = expiring("later", Duration.ofSeconds(3));
    rig.sendInOrder(later, expiring("far", Duration.ofDays(1)));
    second.cancel();
    assertThat(rig.number("SELECT count(*) FROM lethe.memories")).isEqualTo(3);

    String hasten =
        "UPDATE lethe.expiries SET due_ms = ? WHERE due_ms = (SELECT min(due_ms) FROM lethe.expiries)";
    rig.store().db().run(tx -> tx.update(hasten, later.memory().expiresMs()));

    rig.start(1);
    rig.await("the expiry that the last job left", () -> expired() == 3);

    assertThat(rig.number("SELECT count(*) FROM lethe.memories")).isEqualTo(2);
    assertThat(rig.texts("bob")).containsExactly("lasting", "far");
    assertThat(rig.send(Command.erase(BOB)).memories()).isEqualTo(2);
  }

  @Test
  void inAFile_aCommandThatReachesAnotherIdWaitsForTheAnswersBeforeIt_andOtherPeoplesDoNot() {
    rig.start(2);
    // The file does not show that this person's ids and partner belong together.
    rig.sendInOrder(
        write("bob", "bob's"),
        Command.link(Subject.of("dan"), "danny"),
        write("eve", "flat").sharedWith("danny"),
        Command.link(Subject.of("eve"), "evie"),
        Command.link(Subject.of("hal"), "hank"));
    List<List<Command>> stories =
        List.of(
            List.of(
                Command.link(BOB, "rob"),
                Command.order(Verb.UNRESTRICT, "rob"),
                Command.order(Verb.FORGET, BOB).withId("m"),
                write("rob", "rob's").withId("m"),
                Command.erase(BOB),
                write("carol", "late").sharedWith("rob")),
            List.of(
                Command.order(Verb.HOLD, "evie"),
                Command.erase("dan"),
                Command.order(Verb.RELEASE, "eve"),
                write("danny", "late")),
            List.of(
                Command.erase("fay"),
                Command.link(Subject.of("fay"), "faye"),
                Command.link(Subject.of("gus"), "faye")));
    Sequencer sequencer = Sequencer.on(rig.store(), rig.client());
    List<List<CompletableFuture<Result>>> answers =
        stories.stream().map(story -> story.stream().map(sequencer::add).toList()).toList();

    for (int round = 1; round <= 5; round++) {
      assertThat(sequencer.advance()).isTrue();
      for (List<CompletableFuture<Result>> story : answers) {
        assertThat(story).filteredOn(Future::isDone).hasSize(Math.min(round, story.size()));
      }
    }
    assertThat(sequencer.advance()).isFalse();

    assertThat(answers)
        .map(story -> story.stream().map(answer -> rig.answer(answer).outcome()).toList())
        .containsExactly(
            List.of(APPLIED, APPLIED, APPLIED, STORED, ERASED, REFUSED),
            List.of(APPLIED, DEFERRED, APPLIED, REFUSED),
            List.of(ERASED, APPLIED, REFUSED));
    assertThat(rig.answer(answers.get(0).get(4)).memories()).isEqualTo(2);

    Sequencer next = Sequencer.on(rig.store(), rig.client());
    CompletableFuture<Result> first = next.add(write("hank", "sent at once"));
    CompletableFuture<Result> erasure = next.add(Command.erase("hal"));
    assertThat(next.advance()).isTrue();
    assertThat(first).isDone();
    next.drain();
    assertThat(rig.answer(erasure).memories()).isEqualTo(1);
  }

  private long expired() {
    return rig.entries(Entry.Expired.class).stream().mapToLong(Entry.Expired::memories).sum();
  }

  private static Command.Write expiring(String text, Duration life) {
    return Command.write(BOB, Memory.ofText(text).withExpiry(Instant.now().plus(life)));
  }

  private static Command.Write write(String subject, String text) {
    return Command.write(subject, Memory.ofText(text));
  }
}
