package dev.lethe.cli.job;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.cli.rig.Job;
import dev.lethe.cli.rig.Rig;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Limits;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Outcome;
import dev.lethe.core.command.Position;
import dev.lethe.core.command.Result;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.input.InputPartition;
import dev.lethe.core.input.Lane;
import dev.lethe.core.input.Place;
import dev.lethe.store.HaltException;
import dev.lethe.store.Pause;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;
import org.assertj.core.groups.Tuple;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What any producer, and Kafka itself, can do to the input. */
class InputTest {
  private static final String WRITE = "{\"type\":\"write\",\"subject\":\"marker\",%s}";

  @AutoClose final Rig rig = new Rig().prepare();

  private record Bad(String json, String code, String cause) {}

  private static String write(String text) {
    return WRITE.formatted("\"text\":\"" + text + "\"");
  }

  private static List<Bad> badRecords() {
    String wide = "\"embedding\":[" + "1,".repeat(Limits.DIMENSIONS) + "1]";
    String deep = "\"metadata\":" + "{\"a\":".repeat(33) + "1" + "}".repeat(33);
    return List.of(
        new Bad("{\"type\":\"write\",\"subject\":marker", "malformed-json", "JSON"),
        new Bad("[\"marker\"]", "malformed-json", "object"),
        new Bad(WRITE.formatted("\"txet\":\"marker\""), "unknown-field", "txet"),
        new Bad(WRITE.formatted("\"embedding\":[1,NaN]"), "not-finite", "embedding"),
        new Bad(WRITE.formatted("\"embedding\":[1e39]"), "not-finite", "embedding"),
        new Bad("{\"type\":\"write\",\"subject\":\" \",\"text\":\"x\"}", "empty-field", "subject"),
        new Bad("{\"type\":\"erase\",\"subject\":\" \"}", "empty-field", "subject"),
        new Bad("{\"type\":\"erase\",\"subject\":{}}", "invalid-field", "subject"),
        new Bad(null, "empty-record", "null"),
        new Bad("", "empty-record", "empty"),
        new Bad(write("x".repeat(Limits.JSON_BYTES)), "too-large", "1 MiB"),
        new Bad(WRITE.formatted(wide), "too-large", "16384"),
        new Bad(WRITE.formatted(deep), "too-deep", "32"),
        new Bad(WRITE.formatted("\"text\":\"x\",\"basis\":\"marker\""), "unknown-basis", "consent"),
        new Bad("{\"type\":\"erase\",\"subject\":\"marker\"}", "wrong-topic", "commands topic"));
  }

  @Test
  void anErasureDatedYearsAhead_isRejectedAndChangesNothing() {
    rig.start(1);
    Command write = Command.write("ann", Memory.ofText("kept"));

    List<Result> results =
        rig.sendInOrder(
            write, Command.erase("ann").withTime(Instant.parse("2207-01-02T00:00:00Z")));

    assertThat(results.get(1).reason().message()).contains("'time'", "a year ahead");
    assertThat(rig.texts("ann")).containsExactly("kept");
  }

  @Test
  void badRecords_areRejectedWithTheirCauseAndTheirNeighboursApply() {
    Map<Position, Bad> sent = new LinkedHashMap<>();
    for (Bad bad : badRecords()) {
      sent.put(rig.plain(rig.topics().writes(), 0, bad.json()), bad);
      rig.plain(rig.topics().writes(), 0, write("neighbour"));
    }
    String largest = write("x".repeat(Limits.JSON_BYTES - write("").length()));
    Position last = rig.plain(rig.topics().writes(), 0, largest);

    rig.start(2);

    assertThat(rig.resultOf(last)).isEmpty();
    List<Result> results = rig.results();
    assertThat(results).extracting(Result::position).hasSameElementsAs(sent.keySet());
    for (Result result : results) {
      Bad bad = sent.get(result.position());
      assertThat(result.outcome()).isEqualTo(Outcome.REJECTED);
      assertThat(result.reason().code()).as("%s", result).isEqualTo(bad.code());
      assertThat(result.reason().message()).contains(bad.cause()).doesNotContain("marker");
    }
    assertThat(rig.texts("marker").size()).isEqualTo(sent.size() + 1);
    assertThat(rig.entries(Entry.Rejected.class)).hasSize(sent.size());
  }

  @Test
  void aTransactionalProducer_hasOnlyItsCommitsAppliedAndLeavesNoBacklog() {
    Properties settings = rig.backends().kafka();
    settings.setProperty("transactional.id", rig.topics().prefix());
    try (KafkaProducer<byte[], byte[]> producer =
        new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
      producer.initTransactions();
      for (String text : List.of("committed", "aborted", "committed", "aborted")) {
        producer.beginTransaction();
        byte[] json = write(text).getBytes(UTF_8);
        Pause.join(
            producer.send(new ProducerRecord<>(rig.topics().writes(), 0, null, json)), "send");
        if (text.equals("aborted")) {
          producer.abortTransaction();
        } else {
          producer.commitTransaction();
        }
      }
    }

    rig.start(1);

    // Four records and four markers.
    rig.await(
        "the offsets to pass the last marker",
        () -> rig.number("SELECT next_offset FROM lethe.offsets WHERE part = 'writes/0'") == 8);
    assertThat(rig.texts("marker")).containsExactly("committed", "committed");
    assertThat(rig.resultOf(rig.plain(rig.topics().writes(), 0, write("next")))).isEmpty();
    assertThat(rig.texts("marker")).hasSize(3);
  }

  @Test
  void recordsThatKafkaDroppedUnread_stopTheJobUntilTheGapIsAccepted() {
    Job first = rig.start(1);
    assertThat(rig.resultOf(rig.plain(rig.topics().writes(), 0, write("before")))).isEmpty();
    first.cancel();
    rig.plain(rig.topics().writes(), 0, write("dropped"));
    rig.plain(rig.topics().writes(), 0, write("dropped"));
    Position after = rig.plain(rig.topics().writes(), 0, write("after"));
    InputPartition partition = new InputPartition(Lane.WRITES, 0);
    rig.store().kafka().trim(partition, after.offset());
    rig.set("restart-strategy.type", "exponential-delay");

    assertThat(rig.start(1).awaitFailure())
        .rootCause()
        .isInstanceOf(HaltException.class)
        .hasMessageContainingAll("offsets 1 to 2", "lethe.input.accept-gaps");

    rig.set("lethe.input.accept-gaps", "true").start(1);
    assertThat(rig.resultOf(after)).isEmpty();
    assertThat(rig.texts("marker")).containsExactly("before", "after");
    assertThat(rig.entries(Entry.Gap.class))
        .extracting(Entry.Gap::from, Entry.Gap::records)
        .containsExactly(Tuple.tuple(new Place(partition, 1), 2L));
  }

  @Test
  void aPartitionAddedWhileTheJobRuns_isRead() {
    rig.start(2);
    assertThat(rig.send(Command.erase("someone")).outcome()).isEqualTo(Outcome.ERASED);

    Pause.join(
        rig.admin()
            .createPartitions(Map.of(rig.topics().writes(), NewPartitions.increaseTo(3)))
            .all(),
        "add a partition");

    assertThat(rig.resultOf(rig.plain(rig.topics().writes(), 2, write("new")))).isEmpty();
    assertThat(rig.texts("marker")).containsExactly("new");
  }
}
