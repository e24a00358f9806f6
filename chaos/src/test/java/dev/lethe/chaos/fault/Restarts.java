package dev.lethe.chaos.fault;

import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Callable;

/** What operators do to a job. Recovery is timed from the request to stop it. */
final class Restarts {
  private Restarts() {}

  static Duration fromOldSavepoint(Scene scene) throws Exception {
    return restart(scene, () -> Optional.of(scene.firstSavepoint));
  }

  static Duration fromNoState(Scene scene) throws Exception {
    return restart(scene, Optional::empty);
  }

  static Duration underNewId(Scene scene) throws Exception {
    scene.whileRunning("a checkpoint", () -> scene.flink.checkpoints(scene.job, "completed") > 1);
    return restart(scene, () -> Optional.of(scene.rig.flink().lastCheckpoint(scene.job)));
  }

  static Duration rescaled(Scene scene) throws Exception {
    scene.parallelism = (scene.parallelism + scene.random.nextInt(2)) % 3 + 1;
    return scene.recovery(
        () ->
            scene.submit(
                Optional.of(
                    scene.flink.savepoint(scene.job, scene.rig.flink().savepoints(), true))));
  }

  private static Duration restart(Scene scene, Callable<Optional<Path>> state) throws Exception {
    return scene.recovery(
        () -> {
          scene.flink.cancel(scene.job);
          scene.submit(state.call());
        });
  }
}
