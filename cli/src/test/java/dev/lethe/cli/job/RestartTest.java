package dev.lethe.cli.job;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.cli.rig.Job;
import dev.lethe.cli.rig.Rig;
import dev.lethe.core.entry.Entry;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** However the job starts again, every command applies once and every count is exact. */
class RestartTest {
  @AutoClose final Rig rig = new Rig();
  private final Workload workload = new Workload(rig);

  @Test
  void fromACheckpoint_withCommitsAfterItAndCommandsInFlight() {
    Job job = rig.start(2);
    workload.send(300).check();
    String checkpoint = job.checkpoint();
    workload.send(300).check();
    workload.send(300);
    job.cancel();

    rig.start(2, checkpoint);

    workload.send(300).eraseAllAndCheck();
  }

  @Test
  void fromSavepoints_rescaledUpAndThenDownToAnOlderOne() {
    Job job = rig.start(2);
    workload.send(300).check();
    String older = job.savepoint();
    workload.send(300).check();
    String newer = job.savepoint();
    job.cancel();

    job = rig.start(3, newer);
    workload.send(300).check();
    job.cancel();
    rig.start(1, older);

    workload.send(300).eraseAllAndCheck();
  }

  @Test
  void withNoState_soThatCheckpointIdsRepeat() {
    Job job = rig.start(1);
    workload.send(300).check();
    job.cancel();
    workload.send(300);

    rig.start(2);

    workload.eraseAllAndCheck();
  }

  @Test
  void aSubjectWithThousandsOfMemories_isCountedExactlyInEachLife() {
    Job job = rig.start(1);
    IntStream.range(0, 4000).forEach(i -> workload.write("hoarder", "m" + i));
    workload.check();
    String checkpoint = job.checkpoint();
    IntStream.range(3500, 5600).forEach(i -> workload.write("hoarder", "m" + i));
    workload.check();
    job.cancel();

    job = rig.start(1, checkpoint);
    workload.erase("hoarder");
    workload.reopen("hoarder");
    IntStream.range(0, 10).forEach(i -> workload.write("hoarder", "m" + i % 7));
    workload.check();
    job.cancel();

    // This state is from the first life.
    rig.start(1, checkpoint);
    workload.eraseAllAndCheck();
  }

  @Test
  void aSlowOldCommitter_isFencedOffAndItsBatchIsSwept() {
    CountDownLatch stalled = new CountDownLatch(1);
    CompletableFuture<Boolean> released = new CompletableFuture<>();
    rig.hooks().connection =
        connection -> {
          if (Phase.COMMIT.isCurrent() && stalled.getCount() > 0) {
            stalled.countDown();
            released.join();
          }
          return connection;
        };
    Job old = rig.start(1);
    try {
      workload.send(300);
      rig.await("the old committer to stall", () -> stalled.getCount() == 0);
      assertThat(rig.number("SELECT count(*) FROM lethe.staged")).isPositive();
      assertThat(rig.entries(Entry.Stored.class)).isEmpty();

      rig.start(1);
      workload.send(100).check();
    } finally {
      released.complete(true);
    }

    assertThat(old.awaitFailure()).hasStackTraceContaining("fenced off");
    workload.send(100).eraseAllAndCheck();
    rig.await(
        "abandoned and shredded rows to be swept",
        () ->
            rig.number("SELECT count(*) FROM lethe.staged") == 0
                && rig.number("SELECT count(*) FROM lethe.memories") == 0);
  }

  @Test
  void aMemoryReplacedOverAndOver_hasItsOldVersionsSwept() {
    Job job = rig.start(1);
    IntStream.range(0, 50).forEach(i -> workload.write("editor", "m"));
    workload.check();
    job.cancel();

    rig.start(1);
    IntStream.range(0, 50).forEach(i -> workload.write("editor", "m"));
    workload.check();

    rig.await("the sweep", () -> rig.number("SELECT count(*) FROM lethe.memories") == 1);
    workload.eraseAllAndCheck();
  }
}
