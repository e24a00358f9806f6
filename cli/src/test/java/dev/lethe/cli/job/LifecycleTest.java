package dev.lethe.cli.job;

import static dev.lethe.core.command.Outcome.ALREADY_ERASED;
import static dev.lethe.core.command.Outcome.APPLIED;
import static dev.lethe.core.command.Outcome.ERASED;
import static dev.lethe.core.command.Outcome.REFUSED;
import static dev.lethe.core.command.Outcome.STORED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.cli.rig.Rig;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.CommandWriter;
import dev.lethe.core.command.Limits;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Position;
import dev.lethe.core.command.Result;
import dev.lethe.core.command.Stage;
import dev.lethe.core.command.Subject;
import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.assertj.core.groups.Tuple;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Write, erase and reopen on one running job. Each test has subjects of its own. */
class LifecycleTest {
  private static final Instant NOON = Instant.parse("2026-03-01T12:00:00Z");

  @AutoClose private static Rig rig;

  @BeforeAll
  static void start() {
    rig = new Rig();
    rig.start(2);
  }

  private static Command write(String subject, String text) {
    return Command.write(subject, Memory.ofText(text));
  }

  @Test
  void writesWithOneId_keepTheLaterTimeAndCountOnce() {
    rig.sendInOrder(
        write("ada", "first").withId("m").withTime(NOON),
        write("ada", "latest").withId("m").withTime(NOON.plusSeconds(60)),
        write("ada", "no id"),
        write("ada", "no id"));
    rig.send(write("ada", "arrives last").withId("m").withTime(NOON.plusSeconds(30)));

    assertThat(rig.texts("ada")).containsExactly("latest", "no id", "no id");
    assertThat(rig.send(Command.erase("ada")).memories()).isEqualTo(3);
  }

  @Test
  void anErasure_endsReadsAndWritesOfItsSubjectAlone() {
    rig.sendInOrder(write("bea", "hers"), write("ben", "his"));
    assertThat(rig.texts("bea")).containsExactly("hers");
    UUID ticket = UUID.randomUUID();

    Result erased =
        rig.send(Command.erase("bea").withBasis("GDPR-17").withTicket(ticket).withTime(NOON));

    assertThat(rig.recall("bea")).isEmpty();
    assertThat(rig.texts("ben")).containsExactly("his");
    assertThat(erased)
        .extracting(Result::outcome, Result::ticket, Result::memories, Result::stage)
        .containsExactly(ERASED, ticket, 1L, Stage.ANCHORED);
    assertThat((Entry.Erased) rig.entries().get(erased.certificate().intValue()))
        .extracting(Entry.Erased::basis, Entry.Erased::receivedAt, Entry.Erased::memories)
        .containsExactly("gdpr-17", NOON.toString(), 1L);
    assertThat(rig.sendInOrder(Command.erase("bea"), write("bea", "late")))
        .extracting(Result::outcome, Result::certificate)
        .containsExactly(
            Tuple.tuple(ALREADY_ERASED, erased.certificate()), Tuple.tuple(REFUSED, null));
  }

  @Test
  void anUnknownSubject_isErasedWithNoMemoriesAndStaysClosed() {
    List<Result> results = rig.sendInOrder(Command.erase("stranger"), write("stranger", "late"));

    assertThat(results).extracting(Result::outcome).containsExactly(ERASED, REFUSED);
    assertThat(results.get(0).memories()).isZero();
  }

  @Test
  void afterReopen_onlyWritesNewerThanTheErasureAreStored() {
    List<Result> results =
        rig.sendInOrder(
            write("cleo", "old life").withId("m"),
            Command.erase("cleo"),
            Command.reopen("cleo"),
            write("cleo", "backdated").withTime(NOON),
            write("cleo", "new life"));

    assertThat(results)
        .extracting(Result::outcome)
        .containsExactly(STORED, ERASED, APPLIED, REFUSED, STORED);
    assertThat(results.get(3).reason().code()).isEqualTo("predates-erasure");
    assertThat(rig.texts("cleo")).containsExactly("new life");
  }

  @Test
  void anOlderWriteOnAnotherPartition_isRefusedAndLoggedEvenAfterReopen() {
    long sentMs = System.currentTimeMillis() - 1;
    rig.sendInOrder(Command.erase("dev"), Command.reopen("dev"));
    int other = 1 - Subject.of("dev").partition(2);
    byte[] json = CommandWriter.toJson(write("dev", "delayed"));

    Position late =
        rig.plain(new ProducerRecord<>(rig.topics().writes(), other, sentMs, null, json));

    assertThat(rig.resultOf(late).orElseThrow().outcome()).isEqualTo(REFUSED);
    assertThat(rig.texts("dev")).isEmpty();
    assertThat(rig.entries(Entry.Refused.class))
        .extracting(entry -> entry.from().position(rig.topics()))
        .containsOnlyOnce(late);
  }

  @Test
  void aRepeatedId_changesNothingEvenAcrossReopen() {
    Command erase = Command.erase("eve").withId("request-1");
    Command reopen = Command.reopen("eve").withId("request-1");
    List<Result> first = rig.sendInOrder(erase, reopen, write("eve", "kept"), erase);
    Result inALaterCommit = rig.send(erase);

    assertThat(List.of(first.get(3), inALaterCommit))
        .extracting(Result::outcome, Result::certificate)
        .containsOnly(Tuple.tuple(ALREADY_ERASED, first.get(0).certificate()));
    assertThat(rig.texts("eve")).containsExactly("kept");

    assertThat(rig.sendInOrder(Command.erase("eve").withId("request-2"), reopen))
        .extracting(Result::outcome)
        .containsExactly(ERASED, APPLIED);
    assertThat(rig.recall("eve")).isEmpty();
  }

  @Test
  void oneIdInTwoTenants_isTwoPeople() {
    List<Subject> people =
        List.of(Subject.of("north", "42"), Subject.of("south", "42"), Subject.of("42"));
    rig.sendInOrder(people.stream().map(p -> Command.write(p, Memory.ofText("x"))).toList());

    assertThat(rig.send(Command.erase(people.get(0))).memories()).isEqualTo(1);
    assertThat(people)
        .extracting(person -> rig.recall(person).map(List::size))
        .containsExactly(Optional.empty(), Optional.of(1), Optional.of(1));
  }

  @Test
  void letterCase_isIgnoredInAnAddressAndNowhereElse() {
    rig.sendInOrder(write("dana@example.com", "x"), write("dana", "kept"));
    String erase = "{\"type\":\"erase\",\"subject\":\"%s\"}";

    Position address = rig.plain(rig.topics().commands(), 0, erase.formatted(" Dana@Example.com"));
    Position name = rig.plain(rig.topics().commands(), 0, erase.formatted("Dana"));

    assertThat(rig.resultOf(address).orElseThrow().memories()).isEqualTo(1);
    assertThat(rig.resultOf(name).orElseThrow().memories()).isZero();
    assertThat(rig.recall("dana@example.com")).isEmpty();
    assertThat(rig.texts("dana")).containsExactly("kept");
  }

  @Test
  void aVector_comesBackBitForBitWhetherSealedOrPlain() {
    Random random = new Random(5);
    float[] vector = new float[Limits.DIMENSIONS];
    for (int i = 0; i < vector.length; i++) {
      // Any bits but those of the highest exponent, which is not finite.
      vector[i] = Float.intBitsToFloat(random.nextInt() & ~(1 << 23));
    }
    System.arraycopy(new float[] {-0f, Float.MIN_VALUE, Float.MAX_VALUE}, 0, vector, 0, 3);
    String json = "{\"type\":\"write\",\"subject\":\"finn\",\"embedding\":%s}";

    rig.send(Command.write("finn", Memory.ofEmbedding(vector)));
    Position plain = rig.plain(rig.topics().writes(), 0, json.formatted(Arrays.toString(vector)));

    assertThat(rig.resultOf(plain)).isEmpty();
    assertThat(rig.recall("finn").orElseThrow())
        .hasSize(2)
        .allMatch(memory -> Arrays.equals(memory.vector(), vector));
  }

  @Test
  void theLogAndTheResults_nameNobody() {
    rig.sendInOrder(
        write("marker-subject", "marker-text").withId("marker-id"),
        Command.erase("marker-subject").withId("marker-request"),
        write("marker-subject", "marker-late"));

    assertThat(rig.entries()).first().isInstanceOf(Entry.Genesis.class);
    assertThat(
            Stream.concat(
                rig.entries().stream().map(Entries::encode),
                rig.results().stream().map(Result::toJson)))
        .noneMatch(bytes -> new String(bytes, UTF_8).contains("marker"));
  }
}
