package dev.lethe.chaos.fault;

import dev.lethe.chaos.rig.Disk;
import dev.lethe.chaos.rig.ReplicatedPostgres;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.subject.Pepper;
import dev.lethe.store.Head;
import dev.lethe.store.Pause;
import dev.lethe.store.log.LogTable;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/** Disks that fill and clocks that jump. */
final class Machines {
  private static final Duration JUMP = Duration.ofHours(1);
  private static final Duration STALL = Duration.ofSeconds(1);

  private Machines() {}

  /** If the server gives up, it is started again once there is room. */
  static Duration fillDatabaseDisk(Scene scene) throws Exception {
    Disk disk = ((ReplicatedPostgres) scene.rig.databases()).primaryDisk();
    long errors = scene.rig.database().diskErrors();
    scene.whileRunning(
        "the database to run out of room",
        () -> {
          disk.fill();
          return scene.rig.database().diskErrors() > errors;
        });
    Pause.sleep(STALL);
    return scene.recovery(
        () -> {
          disk.free();
          scene.rig.databases().mend();
        });
  }

  static Duration fillCheckpointDisk(Scene scene) throws Exception {
    Disk disk = scene.rig.checkpointDisk();
    long failed = scene.flink.checkpoints(scene.job, "failed");
    scene.whileRunning(
        "a checkpoint to fail",
        () -> {
          disk.fill();
          return scene.flink.checkpoints(scene.job, "failed") > failed;
        });
    return scene.recovery(disk::free);
  }

  /** Flink's clocks go back an hour, the job starts anew in the past, and they jump forward. */
  static Duration jumpClock(Scene scene) throws Exception {
    Duration back = scene.recovery(() -> jump(scene, JUMP.negated()));
    long fence = scene.head().fence();
    Restarts.fromNoState(scene);
    if (scene.head().fence() <= fence) {
      throw new AssertionError("the fence did not rise while the clock was behind");
    }
    Duration forward = scene.recovery(() -> jump(scene, Duration.ZERO));
    return Collections.max(List.of(back, forward));
  }

  /** Returns once a commit bears the new time, which shows that the job's clock has moved. */
  private static void jump(Scene scene, Duration offset) throws Exception {
    scene.rig.clock().shift(offset);
    Pepper pepper = scene.store.pepper();
    scene.whileRunning(
        "a commit at the new time",
        () ->
            scene.store.db().get(tx -> LogTable.entry(tx, pepper, Head.read(tx).logSize() - 1))
                    instanceof Entry.Committed commit
                && Duration.between(Instant.now().plus(offset), Instant.parse(commit.at()))
                        .abs()
                        .toMinutes()
                    == 0);
  }
}
