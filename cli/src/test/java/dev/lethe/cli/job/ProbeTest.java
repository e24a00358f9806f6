package dev.lethe.cli.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.cli.rig.Job;
import dev.lethe.cli.rig.Rig;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Outcome;
import dev.lethe.core.command.Result;
import dev.lethe.core.command.Subject;
import dev.lethe.core.command.Verb;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.entry.Finding;
import dev.lethe.store.probe.StandInScorer;
import dev.lethe.store.subject.Standing;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The stand-in called "fussy" never returns from a text with an exclamation mark. */
class ProbeTest {
  @AutoClose
  final Rig rig =
      new Rig().set("lethe.probe.inverter", "stand-in").set("lethe.probe.model", "fussy");

  @Test
  void aStalledModel_holdsUpNoWriteErasureOrCheckpoint_andEachProbeGetsOneEntry() {
    StandInScorer.CALLS.clear();
    Job job = rig.set("lethe.probe.sample-rate", "1").start(2);
    rig.send(write("alice", "Stall!"));
    rig.await("the model to stall", () -> !StandInScorer.CALLS.isEmpty());

    assertThat(rig.sendInOrder(Collections.nCopies(200, Command.order(Verb.PROBE, "alice"))))
        .extracting(Result::outcome)
        .containsOnly(Outcome.APPLIED);
    assertThat(rig.send(write("bob", "Likes tea")).outcome()).isEqualTo(Outcome.STORED);
    assertThat(rig.send(Command.erase("bob")).outcome()).isEqualTo(Outcome.ERASED);
    rig.await("finality", () -> rig.number("SELECT count(*) FROM lethe.final_erasures") == 1);
    rig.await("the overflow to be shed", () -> waiting("alice") == 32);
    assertThat(rig.entries(Entry.ProbeResult.class))
        .extracting(Entry.ProbeResult::finding)
        .hasSize(168)
        .containsOnly(Finding.notRun("shed"));
    String checkpoint = job.checkpoint();
    job.cancel();

    StandInScorer.CALLS.clear();
    rig.set("lethe.probe.model", "letters").start(2, checkpoint);
    rig.await("the rest to run", () -> waiting("alice") == 0);
    rig.await(
        "the restored sample",
        () -> rig.entries(Entry.ProbeResult.class).stream().anyMatch(e -> e.subject() == null));
    List<Entry.ProbeResult> asked =
        rig.entries(Entry.ProbeResult.class).stream().filter(e -> e.probe() != null).toList();
    assertThat(asked).extracting(Entry.ProbeResult::probe).hasSize(200).doesNotHaveDuplicates();
    assertThat(asked).filteredOn(e -> e.finding().scores() != null).hasSize(32);
    assertThat(StandInScorer.CALLS).anyMatch(batch -> batch.size() == 4);
  }

  @Test
  void aProbeThatTimesOut_saysSoAndFreesTheModelForTheNext() {
    rig.set("lethe.probe.timeout", "3 s").start(1);
    rig.sendInOrder(write("alice", "Stall!"), write("bob", "Likes tea"));

    assertThat(probe("alice")).isEqualTo(Finding.notRun("timed-out"));
    // On a busy machine this one can time out too. With the model still stalled, every one would.
    rig.await("a probe to be measured", () -> probe("bob").outcome().equals(Finding.MEASURED));
  }

  private Finding probe(String subject) {
    rig.send(Command.order(Verb.PROBE, subject));
    rig.await("the probe's result", () -> waiting(subject) == 0);
    return Standing.of(rig.store(), Subject.of(subject)).probes().last().orElseThrow();
  }

  private long waiting(String subject) {
    return Standing.of(rig.store(), Subject.of(subject)).probes().waiting();
  }

  private static Command write(String subject, String text) {
    return Command.write(subject, Memory.ofEmbedding(StandInScorer.embed(text)));
  }
}
