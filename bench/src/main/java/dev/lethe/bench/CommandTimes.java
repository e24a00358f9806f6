package dev.lethe.bench;

import static dev.lethe.core.command.Outcome.APPLIED;
import static dev.lethe.core.command.Outcome.ERASED;
import static dev.lethe.core.command.Outcome.STORED;
import static java.util.Objects.requireNonNull;

import dev.lethe.client.LetheApi;
import dev.lethe.client.LetheClient;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Location;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Outcome;
import dev.lethe.core.command.Result;
import dev.lethe.core.command.Ruling;
import dev.lethe.core.command.Subject;
import dev.lethe.core.command.Verb;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;

/** A batch of each type of command through each interface, until all of it is answered. */
final class CommandTimes {
  private static final List<Integer> SIZES = List.of(100, 4000);

  /** The people of one batch size and one interface, whom no other touches. */
  private record People(String name, int size) {
    Subject each(int n) {
      return Subject.of(name + "-" + n);
    }

    Subject skewed(int n) {
      return each(Corpus.skewed(n, size));
    }

    Command write(int n, Memory memory) {
      return Command.write(skewed(n), memory);
    }
  }

  private record Feature(
      String name, Outcome outcome, BiFunction<People, Integer, Command> command) {}

  /** In an order in which each finds what it needs. */
  private static final List<Feature> FEATURES =
      List.of(
          new Feature("write", STORED, (p, n) -> p.write(n, Corpus.memory(n))),
          new Feature(
              "shared_write",
              STORED,
              (p, n) ->
                  Command.write(p.skewed(n), Corpus.memory(p.size() + n))
                      .sharedWith(p.each(p.size() + n).id())),
          new Feature(
              "expiring_write",
              STORED,
              (p, n) ->
                  p.write(
                      n,
                      Corpus.memory(2 * p.size() + n)
                          .withExpiry(Instant.now().plus(Duration.ofHours(1 + n))))),
          new Feature(
              "lineage",
              APPLIED,
              (p, n) -> Command.lineage(p.skewed(n), Location.of("crm", "row-" + n))),
          new Feature(
              "decision",
              APPLIED,
              (p, n) ->
                  Command.decision(
                      p.skewed(n), new Ruling("search", Ruling.Verdict.ALLOWED, "q" + n, "run"))),
          order(Verb.HOLD),
          order(Verb.RELEASE),
          order(Verb.RESTRICT),
          order(Verb.UNRESTRICT),
          new Feature("link", APPLIED, (p, n) -> Command.link(p.each(n), p.each(~n).id())),
          new Feature("unlink", APPLIED, (p, n) -> Command.unlink(p.each(n), p.each(~n).id())),
          new Feature("mixed", APPLIED, CommandTimes::story),
          new Feature(
              "forget",
              APPLIED,
              (p, n) -> Command.order(Verb.FORGET, p.skewed(n)).withId(Corpus.id(n))),
          new Feature(
              "erase_purpose", ERASED, (p, n) -> Command.erasePurposes(p.each(n), Corpus.PURPOSE)),
          new Feature("erase", ERASED, (p, n) -> Command.erase(p.each(n))),
          order(Verb.REOPEN));

  /**
   * A batch that was sent.
   *
   * @param answered how many of its commands had the outcome that they should
   */
  private record Sent(double seconds, long answered) {}

  private interface Interface {
    Sent send(List<Command> commands, Outcome outcome) throws Exception;
  }

  private CommandTimes() {}

  static void run(Lab lab) throws Exception {
    try (Site site = Site.create(lab, Map.of());
        ApiServer server = new ApiServer(lab, site, "1 gb");
        LetheClient client =
            new LetheClient(site.store.backends().kafka(), site.store.policy().topics())) {
      site.startJob();
      LetheApi api = server.client();
      Map<String, Interface> interfaces = new LinkedHashMap<>();
      interfaces.put("kafka", (commands, outcome) -> produce(lab, site, commands, outcome));
      interfaces.put(
          "client",
          answering(
              commands ->
                  commands.stream().map(client::send).toList().stream()
                      .map(CompletableFuture::join)
                      .toList()));
      interfaces.put("http", answering(api::sendAll));
      interfaces.put("cli", (commands, outcome) -> runFile(site, commands, outcome));
      api.send(Command.erase("so that the job has started"));
      for (int size : SIZES) {
        for (Feature feature : FEATURES) {
          for (Map.Entry<String, Interface> through : interfaces.entrySet()) {
            People people = new People(through.getKey() + size, lab.scaled(size));
            List<Command> commands =
                IntStream.range(0, people.size())
                    .mapToObj(n -> feature.command().apply(people, n).withTicket(UUID.randomUUID()))
                    .toList();
            String figure = "%s_%d_%s_s".formatted(feature.name(), size, through.getKey());
            Sent sent = through.getValue().send(commands, feature.outcome());
            Lab.expect(commands.size(), sent.answered(), "good answers for " + figure);
            lab.figures.put(figure, sent.seconds());
          }
        }
      }
    }
  }

  private static Feature order(Verb verb) {
    return new Feature(
        verb.wire(), APPLIED, (p, n) -> Command.order(verb, p.each(n)).withId("case-" + n));
  }

  /** Four commands for each person, whose order matters. */
  private static Command story(People people, int n) {
    Subject person = people.each(n / 4);
    String alias = "guest:" + person.id();
    return switch (n % 4) {
      case 0 -> Command.link(person, alias);
      case 1 -> Command.order(Verb.HOLD, person).withId("audit");
      case 2 -> Command.order(Verb.RELEASE, person).withId("audit");
      default -> Command.unlink(person, alias);
    };
  }

  private static Interface answering(Function<List<Command>, List<Result>> send) {
    return (commands, outcome) -> {
      long startNanos = System.nanoTime();
      List<Result> results = send.apply(commands);
      return new Sent(
          Figures.secondsSince(startNanos),
          results.stream().filter(result -> result.outcome() == outcome).count());
    };
  }

  /** Sends plain JSON as any producer could, and reads the results topic. */
  private static Sent produce(Lab lab, Site site, List<Command> commands, Outcome outcome)
      throws Exception {
    IdentityHashMap<Command, byte[]> records = new IdentityHashMap<>();
    commands.forEach(command -> records.put(command, Workload.plainJson(command)));
    Set<UUID> open = new HashSet<>();
    commands.forEach(command -> open.add(command.header().ticket()));
    String topic = site.store.policy().topics().results();
    try (var results =
        new KafkaConsumer<>(
            site.store.backends().kafka(),
            new ByteArrayDeserializer(),
            new ByteArrayDeserializer())) {
      List<TopicPartition> partitions =
          results.partitionsFor(topic).stream()
              .map(partition -> new TopicPartition(topic, partition.partition()))
              .toList();
      results.assign(partitions);
      results.endOffsets(partitions).forEach(results::seek);
      long startMs = System.currentTimeMillis();
      long startNanos = System.nanoTime();
      site.preload(commands.size(), commands::get, command -> requireNonNull(records.get(command)));
      if (outcome == STORED) {
        // A stored write has no result.
        site.awaitCommitted();
        return new Sent(
            Figures.secondsSince(startNanos), site.count("memories WHERE time_ms >= " + startMs));
      }
      AtomicLong answered = new AtomicLong();
      lab.await(
          () -> {
            for (ConsumerRecord<byte[], byte[]> record : results.poll(Duration.ofMillis(100))) {
              Result result = Result.parse(record.value());
              if (open.remove(result.ticket()) && result.outcome() == outcome) {
                answered.incrementAndGet();
              }
            }
            return open.isEmpty();
          });
      return new Sent(Figures.secondsSince(startNanos), answered.get());
    }
  }

  private static Sent runFile(Site site, List<Command> commands, Outcome outcome) throws Exception {
    Path file = site.folder.root().resolve("commands.jsonl");
    CommandLineCost.write(file, commands.size(), commands::get);
    CommandLineCost.Call call = site.call("run", file.toString());
    String wanted = "\"outcome\":\"" + outcome.wire() + "\"";
    return new Sent(
        call.seconds(), call.output().lines().filter(line -> line.contains(wanted)).count());
  }
}
