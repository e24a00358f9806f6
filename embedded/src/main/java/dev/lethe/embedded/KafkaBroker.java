package dev.lethe.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.OutputStream;
import java.io.PrintStream;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;

/**
 * A single-node Kafka broker and controller in this process, on loopback.
 *
 * <p>It keeps records until they are trimmed, creates no topic unasked, and syncs every batch to
 * disk before it acknowledges it. It has no authentication: any local user can connect.
 */
public final class KafkaBroker implements AutoCloseable {
  private static final int NODE_ID = 1;
  private static final String CONTROLLER = "CONTROLLER";

  private static final Map<String, String> DEFAULTS =
      Map.ofEntries(
          Map.entry("auto.create.topics.enable", "false"),
          // Above Lethe's own limit, so that the sender gets Lethe's reason. The rest is framing.
          Map.entry("message.max.bytes", Integer.toString((8 << 20) + 4096)),
          // The database records offsets durably, so a power cut must not hand them out again.
          Map.entry("log.flush.interval.messages", "1"),
          // Records leave only by trimming, and then promptly.
          Map.entry("log.retention.ms", "-1"),
          Map.entry("log.retention.check.interval.ms", "1000"),
          Map.entry("log.initial.task.delay.ms", "1000"),
          Map.entry("log.segment.delete.delay.ms", "500"),
          Map.entry("log.segment.bytes", Integer.toString(128 << 20)),
          Map.entry("log.index.size.max.bytes", Integer.toString(1 << 20)),
          // One node, sharing a heap with the job.
          Map.entry("offsets.topic.num.partitions", "1"),
          Map.entry("offsets.topic.replication.factor", "1"),
          Map.entry("transaction.state.log.num.partitions", "1"),
          Map.entry("transaction.state.log.replication.factor", "1"),
          Map.entry("transaction.state.log.min.isr", "1"),
          Map.entry("share.coordinator.state.topic.replication.factor", "1"),
          Map.entry("share.coordinator.state.topic.min.isr", "1"),
          Map.entry("log.cleaner.dedupe.buffer.size", Integer.toString(2 << 20)),
          Map.entry("num.network.threads", "2"),
          Map.entry("num.io.threads", "4"),
          Map.entry("background.threads", "2"),
          Map.entry("group.coordinator.threads", "1"),
          Map.entry("socket.send.buffer.bytes", "-1"),
          Map.entry("socket.receive.buffer.bytes", "-1"),
          // Nobody to wait for. After a kill, a start waits out the dead broker's session.
          Map.entry("group.initial.rebalance.delay.ms", "0"),
          Map.entry("controller.quorum.append.linger.ms", "0"),
          Map.entry("broker.heartbeat.interval.ms", "200"),
          Map.entry("broker.session.timeout.ms", "3000"),
          Map.entry("server.max.startup.time.ms", "300000"));

  private final FolderLock lock;
  private final KafkaRaftServer server;
  private final int port;
  private boolean closed;

  private KafkaBroker(FolderLock lock, KafkaRaftServer server, int port) {
    this.lock = lock;
    this.server = server;
    this.port = port;
  }

  /** Starts the broker in {@code dir}, creating it on first use. Port 0 takes a free one. */
  public static KafkaBroker start(Path dir, int port) {
    return start(dir, port, Map.of());
  }

  /** As {@link #start(Path, int)}, with broker settings that replace or add to the defaults. */
  public static KafkaBroker start(Path dir, int port, Map<String, String> settings) {
    return FolderLock.start("Kafka", dir, lock -> start(lock, port, settings));
  }

  private static KafkaBroker start(FolderLock lock, int wantedPort, Map<String, String> settings)
      throws Exception {
    Path logs = lock.dir().resolve("data");
    if (logs.toString().contains(",")) {
      throw new EmbeddedServerException("Kafka cannot use a path with a comma in it: " + logs);
    }
    if (!Files.exists(logs.resolve("meta.properties"))) {
      format(logs);
    }
    int port;
    String controller;
    try (ServerSocket taken = Loopback.bind(wantedPort)) {
      port = taken.getLocalPort();
      controller = Loopback.HOST + ":" + Loopback.freePort(0);
    }
    Map<String, String> all = new HashMap<>(DEFAULTS);
    all.put("process.roles", "broker,controller");
    all.put("node.id", Integer.toString(NODE_ID));
    all.put("log.dirs", logs.toString());
    all.put(
        "listeners",
        "PLAINTEXT://%s:%d,%s://%s".formatted(Loopback.HOST, port, CONTROLLER, controller));
    all.put("controller.listener.names", CONTROLLER);
    // A static quorum keeps the controller's port out of the log, so it may differ at each start.
    all.put("controller.quorum.voters", NODE_ID + "@" + controller);
    all.putAll(settings);

    KafkaRaftServer server = new KafkaRaftServer(new KafkaConfig(all, false), Time.SYSTEM);
    try {
      server.startup();
      SegmentRoller.attach(server);
    } catch (ReflectiveOperationException | RuntimeException e) {
      server.shutdown();
      throw e;
    }
    return new KafkaBroker(lock, server, port);
  }

  private static void format(Path logs) throws Exception {
    new Formatter()
        .setPrintStream(new PrintStream(OutputStream.nullOutputStream(), false, UTF_8))
        .setNodeId(NODE_ID)
        .setClusterId(Uuid.randomUuid().toString())
        .addDirectory(logs.toString())
        .setMetadataLogDirectory(logs.toString())
        .setControllerListenerName(CONTROLLER)
        .run();
  }

  public String bootstrapServers() {
    return Loopback.HOST + ":" + port;
  }

  public int port() {
    return port;
  }

  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    closed = true;
    try (lock) {
      server.shutdown();
      server.awaitShutdown();
    }
  }
}
