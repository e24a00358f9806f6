package dev.lethe.cli.rig;

import dev.lethe.embedded.KafkaBroker;
import dev.lethe.embedded.Postgres;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.flink.configuration.CheckpointingOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.configuration.CoreOptions;
import org.apache.flink.configuration.JobManagerOptions;
import org.apache.flink.configuration.RestOptions;
import org.apache.flink.configuration.TaskManagerOptions;
import org.apache.flink.runtime.minicluster.MiniCluster;
import org.apache.flink.runtime.testutils.MiniClusterResourceConfiguration;
import org.apache.flink.test.util.MiniClusterWithClientResource;
import org.apache.flink.util.FileUtils;

/** One PostgreSQL, one Kafka broker and one Flink cluster for all tests in this JVM. */
public final class Servers {
  private static final String LOOPBACK = "127.0.0.1";
  private static final Servers SHARED = new Servers();

  private final Path root;
  private final Postgres postgres;
  private final KafkaBroker kafka;
  private final MiniClusterWithClientResource flink;

  private Servers() {
    try {
      root = Files.createTempDirectory("lethe-test");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    CompletableFuture<KafkaBroker> broker =
        CompletableFuture.supplyAsync(() -> KafkaBroker.start(root.resolve("kafka"), 0));
    postgres = Postgres.start(root.resolve("postgres"), 0, Map.of("fsync", "off"));
    kafka = broker.join();
    Configuration cluster = new Configuration();
    cluster.set(CoreOptions.TMP_DIRS, root.resolve("flink").toString());
    // So that a test can go back to a checkpoint that later ones have replaced.
    cluster.set(CheckpointingOptions.MAX_RETAINED_CHECKPOINTS, 1000);
    cluster.set(RestOptions.ADDRESS, LOOPBACK);
    cluster.set(RestOptions.BIND_ADDRESS, LOOPBACK);
    cluster.set(JobManagerOptions.BIND_HOST, LOOPBACK);
    cluster.set(TaskManagerOptions.BIND_HOST, LOOPBACK);
    flink =
        new MiniClusterWithClientResource(
            new MiniClusterResourceConfiguration.Builder()
                .setConfiguration(cluster)
                .setNumberSlotsPerTaskManager(4)
                .build());
    Runtime.getRuntime().addShutdownHook(new Thread(this::stop));
    try {
      flink.before();
    } catch (Exception e) {
      throw new IllegalStateException("Flink did not start", e);
    }
  }

  public static Postgres postgres() {
    return SHARED.postgres;
  }

  public static KafkaBroker kafka() {
    return SHARED.kafka;
  }

  public static MiniCluster flink() {
    return SHARED.flink.getMiniCluster();
  }

  /** Returns a folder that is deleted when the JVM ends. */
  public static Path root() {
    return SHARED.root;
  }

  private void stop() {
    flink.after();
    postgres.close();
    kafka.close();
    FileUtils.deleteDirectoryQuietly(root.toFile());
  }
}
