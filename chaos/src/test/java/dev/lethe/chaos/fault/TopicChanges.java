package dev.lethe.chaos.fault;

import dev.lethe.chaos.rig.Rig;
import dev.lethe.chaos.rig.Wait;
import dev.lethe.core.command.Stage;
import dev.lethe.core.command.Topics;
import dev.lethe.core.input.InputPartition;
import dev.lethe.store.kafka.Cluster;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewPartitions;

/** Input topics that change under the job. */
final class TopicChanges {
  private TopicChanges() {}

  static Duration recreate(Scene scene) throws Exception {
    String topic = anyTopic(scene);
    Cluster kafka = scene.store.kafka();
    Collection<String> oldIds = kafka.layout().topicIds().values();
    // A producer could not tell which of the two topics its last records went to.
    scene.workload.pause();
    return scene.recovery(
        () -> {
          try (Admin admin = Admin.create(scene.store.backends().kafka())) {
            admin.deleteTopics(List.of(topic)).all().get();
            // The job creates it too when it restarts, and either may come first.
            Wait.until(
                "the new topic",
                () -> {
                  kafka.createMissingTopics(Rig.PARTITIONS);
                  return admin.listTopics().listings().get().stream()
                      .anyMatch(
                          t -> t.name().equals(topic) && !oldIds.contains(t.topicId().toString()));
                });
          }
          scene.workload.resume(kafka.layout());
        });
  }

  static Duration addPartition(Scene scene) throws Exception {
    String topic = anyTopic(scene);
    Cluster kafka = scene.store.kafka();
    List<InputPartition> before = kafka.layout().partitions();
    long count = before.stream().filter(p -> kafka.toKafka(p).topic().equals(topic)).count();
    return scene.recovery(
        () -> {
          try (Admin admin = Admin.create(scene.store.backends().kafka())) {
            admin
                .createPartitions(Map.of(topic, NewPartitions.increaseTo((int) count + 1)))
                .all()
                .get();
          }
          Wait.until("the new partition", () -> kafka.layout().partitions().size() > before.size());
          scene.workload.pause();
          scene.workload.resume(kafka.layout());
          Wait.until("a record in it", () -> !before.containsAll(scene.workload.ends().keySet()));
        });
  }

  /** Times an erasure to final while a partition is silent, with an aborted record at its end. */
  static Duration idlePartition(Scene scene) throws Exception {
    int partition = scene.random.nextInt(Rig.PARTITIONS);
    scene.workload.leaveIdle(partition);
    scene.workload.abortAt(partition);
    Duration took = Scene.time(() -> scene.awaitStage(scene.catchUp(), Stage.FINAL));
    scene.workload.leaveIdle(-1);
    return took;
  }

  private static String anyTopic(Scene scene) {
    Topics topics = scene.store.policy().topics();
    return scene.random.nextBoolean() ? topics.writes() : topics.commands();
  }
}
