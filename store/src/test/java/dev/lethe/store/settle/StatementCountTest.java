package dev.lethe.store.settle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Subject;
import dev.lethe.core.command.Verb;
import dev.lethe.core.entry.Entry;
import dev.lethe.store.drill.Site;
import dev.lethe.store.drill.Steps;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Each statement costs a round trip, and is one more chance to repeat the whole transaction. */
class StatementCountTest {
  /** Each is one commit, in which every person does the same. */
  private static final List<Function<String, List<Command>>> ROUNDS =
      List.of(
          id -> List.of(Command.link(Subject.of(id), id + "-alias")),
          id ->
              List.of(
                  Command.order(Verb.UNRESTRICT, id),
                  Command.write(id, Memory.ofText("a").withId("m-1")),
                  Command.write(id, Memory.ofText("b").withId("m-2").withPurpose("ads")),
                  Command.write(id, Memory.ofText("c").withExpiry(Instant.EPOCH)),
                  Command.write(id, Memory.ofText("d").withId("m-1")).sharedWith(id + "-friend"),
                  Command.write(id, Memory.ofText("e")).sharedWith(id + "-friend")),
          id ->
              List.of(
                  Command.order(Verb.FORGET, id).withId("m-1"),
                  Command.write(id, Memory.ofText("f").withId("m-3")),
                  Command.erasePurposes(Subject.of(id), "ads")),
          id ->
              List.of(
                  Command.order(Verb.REOPEN, id),
                  Command.order(Verb.HOLD, id + "-friend"),
                  Command.order(Verb.FORGET, id).withId("m-3"),
                  Command.erasePurposes(Subject.of(id), "news"),
                  Command.erase(id).withId("dsr")),
          id -> List.of(Command.erase(id).withId("dsr")),
          id -> List.of(Command.order(Verb.RELEASE, id + "-friend")));

  @AutoClose final Site site = new Site();
  private final Steps job = site.start();

  @Test
  void tenTimesTheCommandsOfEveryType_takeNoMoreStatements() {
    // The first note and the first keys of an installation cost a little more.
    play("first", 1);
    List<Long> few = play("few", 2);
    List<Long> many = play("many", 20);

    for (int round = 0; round < ROUNDS.size(); round++) {
      assertThat(few.get(round)).isGreaterThan(10);
      // A new inner key, or a sweep for replaced versions, is due only now and then.
      assertThat(many.get(round)).as("round " + round).isLessThan(few.get(round) + 4);
    }
    job.anchor();
    assertThat(site.entries(Entry.Expired.class)).hasSize(23);
    assertThat(site.entries(Entry.Resumed.class)).hasSize(2 * 23);
    assertThat(site.entries(Entry.Erased.class)).hasSize(23).allMatch(e -> e.memories() == 1);
  }

  private List<Long> play(String name, int people) {
    List<Long> statements = new ArrayList<>();
    for (Function<String, List<Command>> round : ROUNDS) {
      IntStream.range(0, people).forEach(i -> round.apply(name + i).forEach(site::send));
      site.update("UPDATE lethe.expiries SET due_ms = 1 WHERE true");
      AtomicLong before = new AtomicLong();
      job.commit(() -> before.set(site.tripwire.statements()));
      statements.add(site.tripwire.statements() - before.get());
    }
    return statements;
  }
}
