package dev.lethe.chaos.fault;

import dev.lethe.chaos.proxy.HttpProxy;
import dev.lethe.chaos.proxy.HttpProxy.Health;
import dev.lethe.chaos.workload.Script.Household;
import dev.lethe.core.command.Stage;
import dev.lethe.operators.flink.Metrics;
import dev.lethe.store.Pause;
import java.time.Duration;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeoutException;
import java.util.function.DoubleConsumer;

/** Services that answer badly or not at all. Recovery is timed from the end of the trouble. */
final class Outages {
  private static final Duration STORM = Duration.ofSeconds(2);
  private static final int INJECTIONS = 8;
  private static final double VISIBLE_LAG_SECONDS = 1.5;

  /** By then the workload has made every task open the present top key. */
  private static final Duration TOP_KEY_IN_USE = Duration.ofSeconds(4);

  private Outages() {}

  static Duration cutCommits(Scene scene) throws Exception {
    return spoilDatabase(scene, scene.rig.database()::cutCommits, 0.5);
  }

  static Duration raiseConflicts(Scene scene) throws Exception {
    return spoilDatabase(scene, scene.rig.database()::raiseConflicts, 0.25);
  }

  static Duration bucket(Scene scene, Health health) throws Exception {
    HttpProxy bucket = scene.rig.bucket();
    String trigger =
        List.of("PUT /locked/log/tile", "PUT /locked/log/history", "PUT /locked/log/checkpoint")
            .get(scene.random.nextInt(3));
    endure(scene, bucket, health, trigger, Duration.ZERO, Metrics.ANCHOR_LAG_SECONDS);
    return scene.recovery(bucket::heal);
  }

  /**
   * The trouble starts as a rotation makes its root. After a root has changed, each task needs the
   * vault once, to open the new top key, and ingestion would wait for it. So that request is held
   * up first.
   */
  static Duration vault(Scene scene, Health health) throws Exception {
    HttpProxy vault = scene.rig.vault();
    endure(
        scene,
        vault,
        health,
        "TrentService.CreateKey",
        TOP_KEY_IN_USE,
        Metrics.OLDEST_UNFINAL_SECONDS);
    UUID erasure = scene.catchUp();
    return Scene.time(
        () -> {
          vault.heal();
          scene.awaitStage(erasure, Stage.FINAL);
        });
  }

  private static Duration spoilDatabase(Scene scene, DoubleConsumer setChance, double chance)
      throws Exception {
    long before = scene.rig.database().injected();
    setChance.accept(chance);
    Pause.sleep(STORM);
    scene.whileRunning(
        "spoilt answers", () -> scene.rig.database().injected() >= before + INJECTIONS);
    return scene.recovery(() -> setChance.accept(0));
  }

  /** Keeps a service ill until the lag has shown in a metric, and newer input is committed. */
  private static void endure(
      Scene scene, HttpProxy service, Health health, String trigger, Duration notice, String metric)
      throws Exception {
    // A job that restarts needs both services, and would show no metric until they are back.
    scene.workload.setHousehold(Household.CALM);
    scene.awaitCommitted();
    long before = service.injected();
    service.sicken(health, trigger, notice);
    scene.whileRunning("a request to spoil", () -> service.injected() > before);
    DoubleSummaryStatistics seen = new DoubleSummaryStatistics();
    try {
      scene.whileRunning(
          metric + " to rise",
          () -> {
            double lag = scene.flink.gauge(scene.job, metric);
            if (!Double.isNaN(lag)) {
              seen.accept(lag);
            }
            return lag >= seen.getMin() + VISIBLE_LAG_SECONDS;
          });
    } catch (TimeoutException e) {
      throw new AssertionError(metric + " did not rise: " + seen, e);
    }
    scene.awaitCommitted();
  }
}
