package dev.lethe.store.settle;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.CommandWriter;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Subject;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.input.InputPartition;
import dev.lethe.core.input.Lane;
import dev.lethe.core.input.Place;
import dev.lethe.core.subject.Decision;
import dev.lethe.core.subject.Decoder;
import dev.lethe.store.Pause;
import dev.lethe.store.Store;
import dev.lethe.store.commit.Chunk;
import dev.lethe.store.commit.Publisher;
import dev.lethe.store.drill.Site;
import dev.lethe.store.drill.Steps;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Commits that decide a great deal from memory. The database ends one that is silent for long. */
class BacklogTest {
  @AutoClose final Site site = new Site();
  private final Steps job = site.start();

  @Test
  @Timeout(30)
  void thousandsOfPurposeErasuresBetweenOnePersonsWrites_eachTakeJustTheirOwn() {
    int rounds = 4000;
    List<Command> commands = new ArrayList<>();
    for (int i = 0; i < rounds; i++) {
      commands.add(
          Command.write("bob", Memory.ofText("old").withId("m-" + i).withPurpose("p" + i)));
      commands.add(Command.write("bob", Memory.ofText("kept").withId("m-" + i)));
      commands.add(Command.write("bob", Memory.ofText("erased").withPurpose("p" + i)));
      commands.add(Command.erasePurposes(Subject.of("bob"), "p" + i));
    }
    commit(commands);

    job.anchor();
    assertThat(site.entries(Entry.ErasedPart.class))
        .hasSize(rounds)
        .allMatch(e -> e.memories() == 1);
    assertThat(site.texts("bob")).hasSize(rounds).containsOnly("kept");
  }

  @Test
  void workThatNeedsNoStatements_sendsOneOnceItHasBeenSilentForASecond() {
    site.store()
        .db()
        .run(
            tx -> {
              long before = site.tripwire.statements();
              Pause.sleep(Duration.ofMillis(1100));

              tx.keepAlive();

              assertThat(site.tripwire.statements()).isEqualTo(before + 1);
            });
  }

  /** Leaves out Kafka, and hands every command to the committer. */
  private void commit(List<Command> commands) {
    Store store = job.store();
    Decoder decoder = store.decoder();
    Chunk chunk = new Chunk(store.policy(), job.fence(), 0);
    for (int offset = 0; offset < commands.size(); offset++) {
      Place place = new Place(new InputPartition(Lane.COMMANDS, 0), offset);
      byte[] json = CommandWriter.toJson(commands.get(offset));
      chunk.add(
          new Decision.Referred(decoder.decode(job.fence(), place, offset, false, json), null));
    }
    Publisher.publish(store, chunk.stage(store.db()), 1);
  }
}
