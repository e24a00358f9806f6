package dev.lethe.bench;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lethe.cli.stack.DataFolder;
import dev.lethe.cli.stack.EmbeddedStack;
import dev.lethe.cli.stack.Snapshot;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Topics;
import dev.lethe.core.crypto.Secret;
import dev.lethe.core.input.InputPartition;
import dev.lethe.core.seal.IngestKey;
import dev.lethe.core.seal.Sealer;
import dev.lethe.jobs.ConfiguredBackends;
import dev.lethe.jobs.LetheJob;
import dev.lethe.jobs.LetheOptions;
import dev.lethe.store.Backends;
import dev.lethe.store.Head;
import dev.lethe.store.Installation;
import dev.lethe.store.Pause;
import dev.lethe.store.Progress;
import dev.lethe.store.Store;
import dev.lethe.store.attempt.Offsets;
import dev.lethe.store.keyring.Keyring;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.concurrent.Future;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/** One installation of Lethe in the lab, with the embedded defaults. */
final class Site implements AutoCloseable {
  final Store store;
  final DataFolder folder;
  final Map<String, String> options = new HashMap<>(EmbeddedStack.defaults(true));
  BiConsumer<StreamExecutionEnvironment, Backends> topology = LetheJob::build;
  private final Lab lab;
  private final String name;
  private final String topicPrefix;
  private final Map<String, String> extra;
  private final String url;

  private Site(Lab lab, @Nullable Site original, Map<String, String> extra) throws Exception {
    this.lab = lab;
    this.extra = extra;
    name = lab.freshName();
    topicPrefix = original == null ? name : original.topicPrefix;
    folder = new DataFolder(Files.createDirectory(lab.dir.resolve(name)));
    url = lab.postgres.createDatabase(name);
    if (original != null) {
      original.copyFilesTo(folder.root());
    }
    folder.prepare();
    options.putAll(folder.options());
    options.put(LetheOptions.TOPIC_PREFIX.key(), topicPrefix);
    options.put(LetheOptions.KAFKA_PREFIX + "bootstrap.servers", lab.kafka.bootstrapServers());
    options.put(LetheOptions.DATABASE_URL.key(), url);
    options.put(LetheOptions.DATABASE_USER.key(), lab.postgres.user());
    options.put(LetheOptions.DATABASE_PASSWORD.key(), lab.postgres.password());
    options.putAll(extra);
    store = new Store(new ConfiguredBackends(options));
    if (original != null) {
      Snapshot.take(original.store.backends()).restoreInto(store.backends());
    }
    Installation.prepare(store);
  }

  static Site create(Lab lab, Map<String, String> options) throws Exception {
    return new Site(lab, null, options);
  }

  /** Returns a copy that reads the same topics, so that each round finds the same records. */
  Site fork() throws Exception {
    return new Site(lab, this, extra);
  }

  /** Puts sealed commands into Kafka, as the client would. */
  void preload(int count, IntFunction<Command> commands) {
    long id = store.db().get(Keyring::newestIngestKey);
    try (Secret secret = store.keyring().ingestKey(id).orElseThrow();
        Sealer sealer = new Sealer(IngestKey.of(id, secret))) {
      preload(count, commands, sealer::seal);
    }
  }

  void preload(int count, IntFunction<Command> commands, Function<Command, byte[]> encoding) {
    Properties settings = store.backends().kafka();
    settings.putAll(
        Map.of("batch.size", "1048576", "linger.ms", "100", "buffer.memory", "67108864"));
    Topics topics = store.policy().topics();
    try (var producer =
        new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
      for (int n = 0; n < count; n++) {
        Command command = commands.apply(n);
        String topic = command instanceof Command.Write ? topics.writes() : topics.commands();
        int partition = command.header().subject().partition(store.policy().partitions());
        // A lost record would show in the counts that every contender is checked against.
        Future<?> unused =
            producer.send(new ProducerRecord<>(topic, partition, null, encoding.apply(command)));
      }
    }
  }

  void startJob() {
    lab.flink.submit(LetheJob.NAME, env -> topology.accept(env, store.backends()));
  }

  void awaitCommitted() throws Exception {
    long end = sum(store.kafka().ends(store.kafka().layout().partitions()));
    lab.await(() -> sum(store.db().get(Offsets::next)) >= end);
  }

  /** Waits until all that Kafka holds is committed and anchored. */
  void awaitAnchored() throws Exception {
    awaitCommitted();
    long size = store.db().get(Head::read).logSize();
    lab.await(() -> store.db().get(Progress.ANCHORED::read) >= size);
  }

  /** Returns the seconds from submitting the job until all that waits in Kafka is anchored. */
  double drain() throws Exception {
    lab.settle();
    long startNanos = System.nanoTime();
    startJob();
    awaitAnchored();
    double seconds = Figures.secondsSince(startNanos);
    lab.flink.cancel();
    return seconds;
  }

  /** Drains, checks that exactly this many memories are stored, and returns the rate. */
  double drainWrites(int writes, long total) throws Exception {
    double seconds = drain();
    Lab.expect(total, count("memories"), "memories");
    return writes / seconds;
  }

  /** Runs the {@code lethe} command against this site. */
  CommandLineCost.Call call(String... arguments) throws Exception {
    Path config = folder.root().resolve("config.yaml");
    // JSON is YAML.
    new ObjectMapper().writeValue(config.toFile(), options);
    return CommandLineCost.call(
        "",
        Stream.concat(
                Stream.of(arguments),
                Stream.of("--config=" + config, "--certificates=" + folder.certificates()))
            .toArray(String[]::new));
  }

  long count(String table) throws SQLException {
    return lab.number(url, "SELECT count(*) FROM lethe." + table);
  }

  /** Drops the database, and the topics unless they are another site's. */
  @Override
  public void close() throws SQLException {
    lab.flink.cancel();
    if (topicPrefix.equals(name)) {
      try (Admin admin = Admin.create(store.backends().kafka())) {
        Topics topics = store.policy().topics();
        Pause.join(
            admin.deleteTopics(List.of(topics.writes(), topics.commands(), topics.results())).all(),
            "delete topics");
      }
    }
    store.close();
    lab.drop(name);
  }

  private void copyFilesTo(Path target) throws IOException {
    try (Stream<Path> files = Files.walk(folder.root())) {
      for (Path file : files.skip(1).toList()) {
        Files.copy(
            file,
            target.resolve(folder.root().relativize(file)),
            StandardCopyOption.COPY_ATTRIBUTES);
      }
    }
  }

  private static long sum(Map<InputPartition, Long> offsets) {
    return offsets.values().stream().mapToLong(Long::longValue).sum();
  }
}
