package dev.lethe.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.Limits;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Outcome;
import dev.lethe.core.command.Position;
import dev.lethe.core.command.Rejection;
import dev.lethe.core.command.Result;
import dev.lethe.core.command.Stage;
import dev.lethe.core.command.Subject;
import dev.lethe.core.command.Topics;
import dev.lethe.core.seal.SealedRecord;
import dev.lethe.embedded.KafkaBroker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class LetheClientTest extends OnABroker {
  private static final Duration SHORT = Duration.ofSeconds(2);

  private static final Duration QUIET = Duration.ofMillis(400);

  private final List<LetheClient> clients = new ArrayList<>();

  @AfterEach
  void disconnect() {
    clients.forEach(client -> client.close(Duration.ZERO));
  }

  @Test
  void flushReturnsOnlyAfterTheCallbacksHaveRun() {
    job.publishKey();
    LetheClient client = client(LONG);
    var slowCallback =
        client.send(write("a", 1)).thenRun(() -> LockSupport.parkNanos(QUIET.toNanos()));
    var calledBeforeFlushEnded =
        CompletableFuture.supplyAsync(
            () -> {
              client.flush();
              return slowCallback.isDone();
            });

    job.answer(job.read(1));

    assertThat(calledBeforeFlushEnded.join()).isTrue();
  }

  @Test
  void eachCommandGetsItsOwnFirstResultFromAKeylessRecordOnItsSubjectsPartition() {
    job.publishKey();
    LetheClient client = client(LONG);
    UUID ticket = UUID.randomUUID();
    var stored = client.send(write("alice", 1).withTicket(ticket));
    var refused = client.send(write("alice", 2).withBasis("forbidden"));
    var erased = client.send(Command.erase("bob"));
    var reopened = client.send(Command.reopen("bob"));
    var rejected = client.send(Command.write("carol", Memory.ofText("x").withModel("")));
    job.answer(job.read(5));
    client.flush();

    Position first = new Position(topics.writes(), Subject.of("alice").partition(3), 0);
    assertThat(stored).isCompletedWithValue(Result.of(first, ticket, Outcome.STORED));
    assertThat(refused.join().outcome()).isEqualTo(Outcome.REFUSED);
    assertThat(erased.join().stage()).isEqualTo(Stage.ANCHORED);
    assertThat(erased.join().position().topic()).isEqualTo(topics.commands());
    assertThat(reopened.join().outcome()).isEqualTo(Outcome.APPLIED);
    assertThat(rejected.join().reason().code()).isEqualTo("empty-field");
    assertThat(job.applied).allSatisfy(applied -> assertThat(applied.record().key()).isNull());
  }

  @Test
  void writeIsNotCalledStoredWhileItsRefusalLiesBehindABacklogOfResults() {
    job.publishKey();
    var refused = client(LONG).send(write("alice", 1).withBasis("forbidden"));
    var records = job.read(1);
    byte[] foreign = Result.of(new Position("other", 0, 0), null, Outcome.APPLIED).toJson();
    assertThat(refused).failsWithin(QUIET);
    // Holding the client's thread lets the results pile up until the offsets are committed.
    CompletableFuture<Void> answered = new CompletableFuture<>();
    var holder = clients.get(0).send(Command.reopen("bob")).thenRun(answered::join);
    var reopen = job.read(1).get(0);
    Position at = new Position(reopen.topic(), reopen.partition(), reopen.offset());
    job.publish(topics.results(), Result.of(at, null, Outcome.APPLIED).toJson());
    IntStream.range(0, 100_000).forEach(i -> job.publish(topics.results(), foreign));
    job.answer(records);
    answered.complete(null);

    assertThat(holder).succeedsWithin(LONG);
    assertThat(refused.join().outcome()).isEqualTo(Outcome.REFUSED);
  }

  @Test
  void commandsSealedToADestroyedKeyGoAgainWithTheirTimestampsBeforeNewerOnes() {
    long old = job.publishKey();
    LetheClient client = client(LONG);
    List<Command> commands =
        List.of(write("a", 1), Command.erase("a"), Command.reopen("a"), write("a", 2));
    var futures =
        new ArrayList<>(commands.subList(0, 3).stream().map(client::sendInOrder).toList());
    var stale = job.read(3);
    long current = job.publishKey();
    job.destroyKeysUpTo(old);
    awaitKey(client, current);
    futures.add(client.sendInOrder(commands.get(3)));

    assertThat(job.poll(QUIET)).isEmpty();
    job.answer(stale);
    var again = job.read(4);
    job.answer(again);
    client.flush();

    assertThat(job.applied)
        .map(StandInJob.Applied::command)
        .filteredOn(command -> command.header().subject().id().equals("a"))
        .isEqualTo(commands);
    assertThat(again.subList(0, 3))
        .map(ConsumerRecord::timestamp)
        .isEqualTo(stale.stream().map(ConsumerRecord::timestamp).toList());
    assertThat(futures)
        .map(future -> future.join().outcome())
        .containsExactly(Outcome.STORED, Outcome.ERASED, Outcome.APPLIED, Outcome.STORED);
  }

  @Test
  void underConstantKeyLossEveryCommandOfTwoClientsAppliesOnceAndInOrder() {
    job.publishKey();
    int count = 3000;
    List<CompletableFuture<List<Outcome>>> senders = new ArrayList<>();
    for (String name : List.of("x", "y")) {
      LetheClient client = client(LONG, 200_000);
      senders.add(
          CompletableFuture.supplyAsync(
              () ->
                  IntStream.range(0, count)
                      .mapToObj(i -> client.sendInOrder(write(name + i % 7, i)))
                      .toList()
                      .stream()
                      .map(future -> future.join().outcome())
                      .toList()));
    }
    Random random = new Random(1);
    while (!senders.stream().allMatch(CompletableFuture::isDone)) {
      var records = job.poll(Duration.ofMillis(20));
      if (!records.isEmpty() && (job.bounced.isEmpty() || random.nextInt(4) == 0)) {
        int cut = random.nextInt(records.size());
        records.subList(0, cut).forEach(job::decide);
        job.destroyKeysUpTo(job.publishKey() - 1);
        records = records.subList(cut, records.size());
      }
      job.answer(records);
    }

    assertThat(job.bounced).isNotEmpty();
    assertThat(senders).allSatisfy(s -> assertThat(s.join()).containsOnly(Outcome.STORED));
    assertThat(job.applied).hasSize(2 * count);
    Map<Subject, StandInJob.Applied> last = new HashMap<>();
    for (StandInJob.Applied next : job.applied) {
      StandInJob.Applied before = last.put(next.command().header().subject(), next);
      if (before != null) {
        assertThat(number(next)).isEqualTo(number(before) + 7);
        assertThat(next.record().timestamp()).isGreaterThanOrEqualTo(before.record().timestamp());
      }
    }
  }

  @Test
  void fullWindowBlocksTheSenderUntilAnAnswerButNeverACallback() {
    job.publishKey();
    LetheClient client = client(LONG, 1);
    var chained = client.send(write("a", 1)).thenCompose(result -> client.send(write("a", 2)));
    var blocked = CompletableFuture.supplyAsync(() -> List.of(client.send(write("a", 3))));
    var first = job.read(1);

    assertThat(blocked).failsWithin(QUIET);
    job.answer(first);
    job.answer(job.read(2));
    assertThat(chained.join().outcome()).isEqualTo(Outcome.STORED);
    assertThat(blocked.join().get(0).join().outcome()).isEqualTo(Outcome.STORED);
  }

  @Test
  void commandsSentBeforeAndDuringABrokerRestartApplyOnce() {
    job.publishKey();
    LetheClient client = client(LONG);
    var before = client.send(write("a", 1));
    var records = job.read(1);
    int port = broker.port();
    broker.close();
    var during = client.send(write("a", 2));
    var otherTopic = client.send(Command.erase("b"));
    broker = KafkaBroker.start(folder, port);
    records.addAll(job.read(2));
    job.answer(records);

    assertThat(List.of(before, during, otherTopic))
        .map(future -> future.join().outcome())
        .containsExactly(Outcome.STORED, Outcome.STORED, Outcome.ERASED);
    assertThat(job.poll(QUIET)).isEmpty();
    assertThat(job.applied).hasSize(3);
  }

  @Test
  void commandAtTheSizeLimitIsStoredAndOnePastItFailsAtOnce() {
    job.publishKey();
    LetheClient client = client(LONG);
    Memory large = Memory.ofText("x".repeat(Limits.JSON_BYTES - 100));
    var fits = client.send(Command.write("a", large.withEmbedding(new float[Limits.DIMENSIONS])));
    var tooLarge = client.send(Command.write("a", Memory.ofText("x".repeat(Limits.JSON_BYTES))));

    assertThatThrownBy(() -> tooLarge.getNow(null)).hasCauseInstanceOf(Rejection.class);
    job.answer(job.read(1));
    assertThat(fits.join().outcome()).isEqualTo(Outcome.STORED);
  }

  @Test
  void withoutAKeyTheFutureSaysSoAndTheClientWorksOnceThereIsOne() {
    job.publish(topics.keys(), "not a key".getBytes(UTF_8));
    LetheClient client = client(SHORT);
    eventually(
        () ->
            assertFails(
                client.send(write("a", 1)), "no ingest key is published on the topic test"));
    job.publishKey();

    eventually(
        () ->
            assertThat(answered(client.send(write("a", 2))))
                .isCompletedWithValueMatching(result -> result.outcome() == Outcome.STORED));
    assertThat(job.applied).map(OnABroker::number).containsOnly(2);
  }

  @Test
  void destroyedKeyWithoutASuccessorIsTriedOnceAndNamed() {
    job.destroyKeysUpTo(job.publishKey());
    LetheClient client = client(SHORT);
    AtomicInteger sent = new AtomicInteger();

    eventually(
        () ->
            assertFails(
                answered(client.send(write("a", sent.incrementAndGet()))),
                "ingest key 1 is destroyed and no newer one"));

    assertThat(job.bounced).hasSizeBetween(1, sent.get());
    assertThat(job.poll(QUIET)).isEmpty();
  }

  @Test
  void silentJobFailsTheFutureAfterTheTimeout() {
    job.publishKey();
    LetheClient client = client(SHORT);

    eventually(
        () ->
            assertFails(client.send(write("a", 1)), "may still apply; is the Lethe job running?"));
  }

  @Test
  void missingTopicsAreNamed() {
    try (LetheClient client = new LetheClient(kafka(), new Topics("absent"), SHORT, 1000)) {
      assertFails(client.send(write("a", 1)), "lacks one of the topics absent.writes");
    }
  }

  @Test
  void unreadableResultFailsTheWriteRatherThanCallItStored() {
    job.publishKey();
    var future = client(LONG).send(write("a", 1));
    var records = job.read(1);
    job.publish(topics.results(), "{\"outcome\":\"novel\"}".getBytes(UTF_8));
    job.answer(records);

    assertFails(future, "cannot follow the answers");
  }

  @Test
  void closingFailsWhatIsUnansweredAndEndsEveryThread() {
    job.publishKey();
    LetheClient client = client(LONG);
    var future = client.send(write("a", 1));
    job.read(1);
    client.close(Duration.ZERO);

    assertThat(future).isCompletedExceptionally();
    assertThatThrownBy(() -> client.send(write("a", 2)).join()).hasMessage("the client is closed");
    eventually(
        () ->
            assertThat(Thread.getAllStackTraces().keySet())
                .noneMatch(thread -> thread.getName().startsWith("lethe-client")));
  }

  /** Sends on the other topic, without answering, until the client is seen to use the key. */
  private void awaitKey(LetheClient client, long key) {
    await()
        .atMost(LONG)
        .pollInSameThread()
        .until(
            () -> {
              var probe = client.send(write("probe", 0).withBasis("forbidden"));
              var record = job.read(1).get(0);
              Position at = new Position(record.topic(), record.partition(), record.offset());
              job.publish(topics.results(), Result.of(at, null, Outcome.REFUSED).toJson());
              probe.join();
              return SealedRecord.keyId(record.value()) == key;
            });
  }

  /** Has the job answer whatever comes, until the future is done. */
  private CompletableFuture<Result> answered(CompletableFuture<Result> future) {
    while (!future.isDone()) {
      job.answer(job.poll(Duration.ofMillis(20)));
    }
    return future;
  }

  /**
   * On a busy machine, a {@link #SHORT} timeout can strike at an earlier step than a test means.
   */
  private static void eventually(ThrowingRunnable check) {
    await().atMost(LONG).pollInSameThread().untilAsserted(check);
  }

  private static void assertFails(CompletableFuture<Result> future, String message) {
    assertThatThrownBy(future::join).cause().hasMessageContaining(message);
  }

  private LetheClient client(Duration timeout) {
    return client(timeout, LetheClient.DEFAULT_WINDOW_BYTES);
  }

  private LetheClient client(Duration timeout, int windowBytes) {
    LetheClient client = new LetheClient(kafka(), topics, timeout, windowBytes);
    clients.add(client);
    return client;
  }
}
