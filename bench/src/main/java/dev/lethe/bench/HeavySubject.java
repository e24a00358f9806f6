package dev.lethe.bench;

import static java.util.Objects.requireNonNull;

import dev.lethe.client.LetheClient;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Result;
import dev.lethe.core.command.Subject;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/** Whether an erasure's cost depends on how many memories it destroys. */
final class HeavySubject {
  private static final int SAMPLES = 3;
  private static final int FEW = 10;

  private HeavySubject() {}

  static void run(Lab lab) throws Exception {
    int many = lab.scaled(100_000);
    IntFunction<Command> contents = new Workload(1, 0, 0).writes();
    try (Site site = Site.create(lab, Map.of());
        LetheClient client =
            new LetheClient(site.store.backends().kafka(), site.store.policy().topics())) {
      for (int subject = 0; subject < 2 * SAMPLES; subject++) {
        Subject owner = Workload.subject(subject);
        site.preload(
            subject % 2 == 0 ? FEW : many,
            n -> Command.write(owner, ((Command.Write) contents.apply(n)).memory()));
      }
      site.startJob();
      site.awaitAnchored();
      // Each erasure is sent just after a commit, so that all wait equally long for the next.
      List<Double> few = new ArrayList<>();
      List<Double> heavy = new ArrayList<>();
      for (int subject = 0; subject < 2 * SAMPLES; subject++) {
        client.send(Workload.erasure(2 * SAMPLES + subject)).join();
        long startNanos = System.nanoTime();
        Result result = client.send(Workload.erasure(subject)).join();
        (subject % 2 == 0 ? few : heavy).add(1000 * Figures.secondsSince(startNanos));
        Lab.expect(
            subject % 2 == 0 ? FEW : many, requireNonNull(result.memories()), "memories erased");
      }
      lab.figures.put("erase_10_memories_ms", Figures.median(few));
      lab.figures.put("erase_100000_memories_ms", Figures.median(heavy));
    }
  }
}
