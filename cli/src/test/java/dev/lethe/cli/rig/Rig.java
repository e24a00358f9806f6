package dev.lethe.cli.rig;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.cli.stack.DataFolder;
import dev.lethe.cli.stack.EmbeddedStack;
import dev.lethe.client.LetheClient;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Position;
import dev.lethe.core.command.Result;
import dev.lethe.core.command.Stage;
import dev.lethe.core.command.Subject;
import dev.lethe.core.command.Topics;
import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.jobs.ConfiguredBackends;
import dev.lethe.store.Backends;
import dev.lethe.store.Head;
import dev.lethe.store.Installation;
import dev.lethe.store.Pause;
import dev.lethe.store.Store;
import dev.lethe.store.anchor.Anchor;
import dev.lethe.store.finality.Erasures;
import dev.lethe.store.finality.Rotation;
import dev.lethe.store.finality.Step;
import dev.lethe.store.subject.Memories;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import org.apache.flink.configuration.Configuration;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.jspecify.annotations.Nullable;

/**
 * One installation on the shared servers, with a database, topics and a folder of its own.
 *
 * <p>The job is not restarted after a failure unless a test sets {@code restart-strategy.type}, and
 * whatever waits for the job throws its failure. Use a rig from one thread.
 */
public final class Rig implements AutoCloseable {
  public static final Duration PATIENCE = Duration.ofSeconds(90);

  private static final AtomicInteger COUNT = new AtomicInteger();

  private final String name = "rig" + COUNT.incrementAndGet();
  private final DataFolder folder = new DataFolder(Servers.root().resolve(name));
  private final Map<String, String> options = new HashMap<>(EmbeddedStack.defaults(false));
  private final Hooks hooks = new Hooks();
  private final List<Job> jobs = new ArrayList<>();
  private @Nullable Store store;
  private @Nullable LetheClient client;
  private @Nullable KafkaProducer<byte[], byte[]> producer;
  private @Nullable Admin admin;

  public Rig() {
    try {
      Files.createDirectories(folder.root());
      folder.prepare();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    options.putAll(folder.options());
    options.put("lethe.database.url", Servers.postgres().createDatabase(name));
    options.put("lethe.database.user", Servers.postgres().user());
    options.put("lethe.database.password", Servers.postgres().password());
    options.put("lethe.kafka.bootstrap.servers", Servers.kafka().bootstrapServers());
    options.put("lethe.input.topic-prefix", name);
    options.put("lethe.input.partitions", "2");
    options.put("lethe.log.anchor-interval", "100 ms");
    options.put("lethe.keyring.rotation-interval", "1 s");
    options.put("lethe.probe.inverter", "none");
    options.put("restart-strategy.type", "none");
    options.put("execution.checkpointing.interval", "200 ms");
    options.put("execution.checkpointing.dir", "file://" + folder.root().resolve("checkpoints"));
    options.put(
        "execution.checkpointing.externalized-checkpoint-retention", "RETAIN_ON_CANCELLATION");
  }

  /** Sets one of Lethe's or Flink's options, for what starts from now on. */
  public Rig set(String key, String value) {
    options.put(key, value);
    if (store != null) {
      store.close();
      store = null;
    }
    return this;
  }

  public Map<String, String> options() {
    return Map.copyOf(options);
  }

  public DataFolder folder() {
    return folder;
  }

  public Topics topics() {
    return new Topics(name);
  }

  public Hooks hooks() {
    return hooks;
  }

  /** Returns the services without the hooks. */
  public Backends backends() {
    return new ConfiguredBackends(options);
  }

  /** Returns the test's own handles, without the hooks. */
  public Store store() {
    if (store == null) {
      store = new Store(backends());
    }
    return store;
  }

  /** Creates the tables and topics, for a test that sends before the job first starts. */
  public Rig prepare() {
    Installation.prepare(store());
    return this;
  }

  public Job start(int parallelism) {
    return start(parallelism, null);
  }

  /** Starts the job from a checkpoint's or savepoint's path, or from no state. */
  public Job start(int parallelism, @Nullable String state) {
    Configuration flink = new Configuration();
    options.forEach(flink::setString);
    flink.setString("parallelism.default", Integer.toString(parallelism));
    Job job = new Job(hooks.around(options), flink, folder.root(), state);
    jobs.add(job);
    return job;
  }

  public LetheClient client() {
    if (client == null) {
      client = new LetheClient(backends().kafka(), topics());
    }
    return client;
  }

  public Admin admin() {
    if (admin == null) {
      admin = Admin.create(backends().kafka());
    }
    return admin;
  }

  /** Sends a sealed command on the topic that the client picks, and waits for its answer. */
  public Result send(Command command) {
    return answer(client().send(command));
  }

  /** Sends sealed commands on the commands topic, and waits for all answers. */
  public List<Result> sendInOrder(List<? extends Command> commands) {
    List<CompletableFuture<Result>> sent = commands.stream().map(client()::sendInOrder).toList();
    return sent.stream().map(this::answer).toList();
  }

  public List<Result> sendInOrder(Command... commands) {
    return sendInOrder(List.of(commands));
  }

  public <T> T answer(Future<T> future) {
    await("an answer", future::isDone);
    return Pause.join(future, "get an answer");
  }

  /** Sends a record as any producer could. */
  public Position plain(ProducerRecord<byte[], byte[]> record) {
    if (producer == null) {
      var settings = backends().kafka();
      settings.setProperty("max.request.size", Integer.toString(8 << 20));
      settings.setProperty("linger.ms", "0");
      producer =
          new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    }
    RecordMetadata sent = Pause.join(producer.send(record), "send a record");
    return new Position(sent.topic(), sent.partition(), sent.offset());
  }

  public Position plain(String topic, int partition, @Nullable String json) {
    byte[] value = json == null ? null : json.getBytes(UTF_8);
    return plain(new ProducerRecord<>(topic, partition, null, value));
  }

  /** Waits until the job has answered a record, and returns its result; a stored write has none. */
  public Optional<Result> resultOf(Position position) {
    await("the answer to " + position, () -> answered(position) > position.offset());
    return results().stream().filter(result -> result.position().equals(position)).findFirst();
  }

  /** Returns everything on the results topic. */
  public List<Result> results() {
    TopicPartition partition = new TopicPartition(topics().results(), 0);
    var settings = backends().kafka();
    settings.setProperty("fetch.max.wait.ms", "10");
    try (var consumer =
        new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      consumer.assign(List.of(partition));
      consumer.seek(partition, 0);
      long end = consumer.endOffsets(List.of(partition)).get(partition);
      List<Result> results = new ArrayList<>();
      while (consumer.position(partition) < end) {
        consumer.poll(Duration.ofMillis(100)).forEach(r -> results.add(Result.parse(r.value())));
      }
      return results;
    }
  }

  /** Returns a subject's memories, oldest first, or nothing if the subject is erased. */
  public Optional<List<Memory>> recall(Subject subject) {
    return Memories.recall(store(), subject)
        .map(versions -> versions.stream().map(Memories.Version::memory).toList());
  }

  public Optional<List<Memory>> recall(String subject) {
    return recall(Subject.of(subject));
  }

  /** Returns the texts of a subject who is not erased. */
  public List<String> texts(String subject) {
    return recall(subject).orElseThrow().stream().map(Memory::text).toList();
  }

  /** Waits until all that is committed is anchored, verifies the log, and returns its entries. */
  public List<Entry> entries() {
    long committed = store().db().get(Head::read).logSize();
    await(
        "the anchor",
        () -> store().log().latest().map(last -> last.checkpoint().size()).orElse(0L) >= committed);
    Anchor anchor = store().log().latest().orElseThrow();
    store().log().read(anchor).verifyAll(progress -> {});
    List<Entry> entries = new ArrayList<>();
    store()
        .log()
        .read(anchor)
        .forEach(0, anchor.checkpoint().size(), (bytes, i) -> entries.add(Entries.decode(bytes)));
    return entries;
  }

  public <T extends Entry> List<T> entries(Class<T> type) {
    return entries().stream().filter(type::isInstance).map(type::cast).toList();
  }

  public Stage stage(long erasure) {
    return new Erasures(store()).status(erasure).stage();
  }

  public void awaitFinal(long erasure) {
    await("erasure " + erasure + " to be final", () -> stage(erasure) == Stage.FINAL);
  }

  /** Asks the job for a rotation, and returns its number. */
  public long requestRotation() {
    return store().db().getExclusive(Rotation::request);
  }

  public void awaitRotation(long number, Step reached) {
    await(
        "rotation " + number,
        () ->
            store()
                .db()
                .get(tx -> Rotation.numbered(tx, number))
                .filter(rotation -> rotation.step().compareTo(reached) >= 0)
                .isPresent());
  }

  public void awaitRotation(long number) {
    awaitRotation(number, Step.FINISHED);
  }

  /** Returns the one number that a query selects. */
  public long number(String sql, Object... arguments) {
    return store().db().get(tx -> tx.number(sql, arguments));
  }

  /** Waits for a condition, and fails at once if the newest job has ended. */
  public void await(String what, BooleanSupplier condition) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!condition.getAsBoolean()) {
      Job newest = jobs.isEmpty() ? null : jobs.get(jobs.size() - 1);
      if (newest != null && newest.hasEnded()) {
        throw new AssertionError("the job ended before " + what, newest.awaitFailure());
      }
      if (System.nanoTime() - deadline > 0) {
        throw new AssertionError("waited in vain for " + what);
      }
      Pause.sleep(Duration.ofMillis(40));
    }
  }

  @Override
  public void close() {
    jobs.forEach(Job::cancel);
    if (client != null) {
      client.close(Duration.ZERO);
    }
    if (producer != null) {
      producer.close(Duration.ZERO);
    }
    if (admin != null) {
      admin.close(Duration.ZERO);
    }
    if (store != null) {
      store.close();
    }
  }

  private long answered(Position position) {
    OffsetAndMetadata next =
        Pause.join(
                admin().listConsumerGroupOffsets(topics().group()).partitionsToOffsetAndMetadata(),
                "read the group's offsets")
            .get(new TopicPartition(position.topic(), position.partition()));
    return next == null ? 0 : next.offset();
  }
}
