package dev.lethe.chaos.workload;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.CommandWriter;
import dev.lethe.core.command.Topics;
import dev.lethe.core.input.InputPartition;
import dev.lethe.core.input.Place;
import dev.lethe.core.seal.Opener;
import dev.lethe.core.seal.Sealer;
import dev.lethe.store.Backends;
import dev.lethe.store.Pause;
import dev.lethe.store.kafka.Layout;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import java.util.Queue;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.flink.util.IOUtils;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Sends the script at a steady rate through every fault, and notes where each record landed. */
public final class Workload implements AutoCloseable {
  private static final long PERIOD_MS = 25;
  private static final int RECORDS_PER_SEALER = 8;

  private final Script script;
  private final Listener listener;
  private final Backends backends;
  private final Topics topics;
  private final Map<Sent.Spot, Sent> sent = new ConcurrentHashMap<>();
  private final Queue<Exception> failures = new ConcurrentLinkedQueue<>();
  private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
  private KafkaProducer<byte[], byte[]> producer;
  private volatile Layout layout;
  private Sealer sealer;
  private boolean paused = true;
  private Script.Household household = Script.Household.BUSY;
  private int idlePartition = -1;
  private int count;
  private long lastMs;

  public Workload(long seed, Backends backends, Listener listener) {
    this.script = new Script(seed);
    this.listener = listener;
    this.backends = backends;
    this.topics = backends.policy().topics();
    Future<?> unused =
        timer.scheduleWithFixedDelay(this::tick, 0, PERIOD_MS, TimeUnit.MILLISECONDS);
  }

  /** Starts or goes on, with the topics as they are now. */
  public synchronized void resume(Layout now) {
    layout = now;
    producer = producer(Map.of());
    paused = false;
  }

  /** Stops sending, and returns once Kafka has everything. */
  public synchronized void pause() {
    paused = true;
    producer.close();
  }

  public synchronized void setHousehold(Script.Household household) {
    this.household = household;
  }

  /** Sends nothing to this partition of either topic; with -1, uses all again. */
  public synchronized void leaveIdle(int partition) {
    idlePartition = partition;
    producer.flush();
  }

  /** Leaves an aborted erasure of a keeper at the end of a partition. It must have no effect. */
  public void abortAt(int partition) {
    try (KafkaProducer<byte[], byte[]> aborting = producer(Map.of("transactional.id", "chaos"))) {
      aborting.initTransactions();
      aborting.beginTransaction();
      byte[] erasure = CommandWriter.toJson(Command.erase(Script.keeper(0)));
      Pause.join(
          aborting.send(new ProducerRecord<>(topics.commands(), partition, null, erasure)),
          "send a record to abort");
      aborting.abortTransaction();
    }
  }

  /** Sends an erasure, and returns its ticket once Kafka has it and all that went before. */
  public synchronized UUID probe() {
    Script.Line probe = Script.probe(count);
    send(probe, idlePartition == 0 ? 1 : 0);
    producer.flush();
    return probe.command().orElseThrow().header().ticket();
  }

  /** Returns, for each partition of today's topics, the offset after its last record. */
  public Map<InputPartition, Long> ends() {
    Map<InputPartition, Long> ends = new HashMap<>();
    for (Sent.Spot spot : sent().keySet()) {
      if (isCurrent(spot)) {
        ends.merge(spot.place().partition(), spot.place().offset() + 1, Math::max);
      }
    }
    return ends;
  }

  /** Says whether the topic that a record went to still exists. */
  public boolean isCurrent(Sent.Spot spot) {
    return spot.topicId().equals(layout.topicId(spot.place().partition()));
  }

  public Map<Sent.Spot, Sent> sent() {
    if (!failures.isEmpty()) {
      throw new IllegalStateException("the workload could not send a record", failures.peek());
    }
    return Collections.unmodifiableMap(sent);
  }

  @Override
  public void close() {
    timer.shutdownNow();
    if (producer != null) {
      producer.close(Duration.ZERO);
    }
  }

  private synchronized void tick() {
    if (paused) {
      return;
    }
    try {
      Script.Line line = script.next(household);
      long partitions = layout.partitions().stream().filter(p -> p.lane() == line.lane()).count();
      int partition = line.subject().partition((int) partitions);
      if (partition != idlePartition) {
        send(line, partition);
      }
    } catch (RuntimeException e) {
      failures.add(e);
    }
  }

  private void send(Script.Line line, int partition) {
    if (count++ % RECORDS_PER_SEALER == 0) {
      IOUtils.closeQuietly(sealer);
      sealer = new Sealer(listener.key().orElseThrow());
    }
    lastMs = Math.max(lastMs + 1, System.currentTimeMillis());
    long sentMs = lastMs;
    InputPartition part = new InputPartition(line.lane(), partition);
    String topicId = layout.topicId(part);
    byte[] value = line.value().apply(sealer);
    Future<?> unused =
        producer.send(
            new ProducerRecord<>(line.lane().topic(topics), partition, sentMs, null, value),
            (metadata, failure) -> {
              if (failure != null) {
                failures.add(failure);
                return;
              }
              Sent.Spot spot = new Sent.Spot(topicId, new Place(part, metadata.offset()));
              sent.put(spot, new Sent(spot, line.command(), Opener.isSealed(value), sentMs));
            });
  }

  private KafkaProducer<byte[], byte[]> producer(Map<String, String> extra) {
    Properties settings = backends.kafka();
    settings.putAll(extra);
    return new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
  }
}
