package dev.lethe.chaos.fault;

import dev.lethe.chaos.proxy.HttpProxy.Health;
import dev.lethe.chaos.rig.Child;
import dev.lethe.chaos.rig.FlinkCluster;
import dev.lethe.core.command.Stage;
import dev.lethe.store.Pause;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/** Processes that die, stall, or run twice. */
final class Crashes {
  private static final List<String> VERTICES =
      List.of("Phase 2", "Object Lock", "Finaliser", "Subject lifecycle");

  private Crashes() {}

  static Duration killTaskManager(Scene scene) throws Exception {
    Child victim = busyTaskManager(scene);
    Duration took = scene.recovery(victim::kill);
    scene.rig.flink().mend();
    return took;
  }

  /** The cluster has no high availability, so the job is submitted again. */
  static Duration killJobManager(Scene scene) throws Exception {
    FlinkCluster cluster = scene.rig.flink();
    scene.whileRunning("a checkpoint", () -> scene.flink.checkpoints(scene.job, "completed") > 1);
    return scene.recovery(
        () -> {
          cluster.jobManager().kill();
          cluster.mend();
          scene.submit(Optional.of(cluster.lastCheckpoint(scene.job)));
        });
  }

  static Duration killBroker(Scene scene) throws Exception {
    return scene.recovery(
        () -> {
          scene.rig.broker().kill();
          scene.rig.broker().revive();
        });
  }

  /** The server dies with an erasure on its way. */
  static Duration killDatabase(Scene scene) throws Exception {
    UUID erasure = scene.workload.probe();
    Duration took =
        scene.recovery(
            () -> {
              scene.rig.databases().failOver();
              scene.rig.followDatabase();
            });
    scene.rig.databases().mend();
    scene.awaitStage(erasure, Stage.ANCHORED);
    return took;
  }

  static Duration pauseTaskManager(Scene scene) throws Exception {
    Child victim = busyTaskManager(scene);
    Duration took = scene.recovery(victim::pause);
    victim.resume();
    scene.rig.flink().mend();
    scene.catchUp();
    return took;
  }

  /** The later copy must take over, and the earlier one must halt. */
  static Duration runTwice(Scene scene) throws Exception {
    String first = scene.job;
    return scene.recovery(
        () -> {
          scene.submit(Optional.empty());
          scene.awaitHalt(first, "has taken over");
        });
  }

  /** A TaskManager dies while the bucket is down and the database misbehaves in both ways. */
  static Duration pileUp(Scene scene) throws Exception {
    Child victim = busyTaskManager(scene);
    scene.rig.bucket().sicken(Health.DOWN, "PUT", Duration.ZERO);
    scene.rig.database().cutCommits(0.2);
    scene.rig.database().raiseConflicts(0.1);
    Pause.sleep(Duration.ofSeconds(1));
    victim.kill();
    Pause.sleep(Duration.ofSeconds(2));
    Duration took = scene.recovery(scene.rig.bucket()::heal);
    scene.rig.database().cutCommits(0);
    scene.rig.database().raiseConflicts(0);
    scene.rig.flink().mend();
    return took;
  }

  private static Child busyTaskManager(Scene scene) throws IOException {
    return scene.rig.flink().hostOf(scene.job, VERTICES.get(scene.random.nextInt(VERTICES.size())));
  }
}
