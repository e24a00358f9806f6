package dev.lethe.store.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.Location;
import dev.lethe.core.command.Stage;
import dev.lethe.core.command.Subject;
import dev.lethe.core.command.Verb;
import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.input.InputPartition;
import dev.lethe.core.input.Lane;
import dev.lethe.core.input.Place;
import dev.lethe.core.merkle.TiledLog;
import dev.lethe.store.Head;
import dev.lethe.store.Store;
import dev.lethe.store.drill.Adversary;
import dev.lethe.store.drill.Site;
import dev.lethe.store.drill.Steps;
import dev.lethe.store.drill.Tripwire.Fault;
import dev.lethe.store.finality.Erasures;
import dev.lethe.store.finality.Rotation;
import dev.lethe.store.finality.Step;
import dev.lethe.store.restore.Restore;
import java.time.Instant;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.SortedMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random commands of every type, with rotations, backups and restores at random points. */
class ModelTest {
  private static final int ROUNDS = 40;
  private static final int PEOPLE = 6;
  private static final List<Step> STEPS =
      List.copyOf(EnumSet.range(Step.ANNOUNCING, Step.FINALISING));

  private record Backup(String name, long logSize, Map<Long, Holding.Fate> fates) {}

  @AutoClose final Site site = new Site();
  private final Adversary adversary = new Adversary();
  private final Map<Place, Input> sent = new HashMap<>();
  private final Map<Long, Command> rejected = new HashMap<>();
  private final List<Backup> backups = new ArrayList<>();
  private final Set<Backup> abandoned = new HashSet<>();

  /** A restore stores a write again, under a new index. The model knows it by its first. */
  private final Map<Place, Long> firstStored = new HashMap<>();

  private final List<String> objections = new ArrayList<>();
  private final SortedMap<Long, Entry> commit = new TreeMap<>();
  private Steps job = site.start();
  private Random random;
  private Model model;
  private long followed;
  private long backedUp;

  /** Others run with, for example, {@code -Dlethe.seed=100 -Dlethe.seeds=20}. */
  static LongStream seeds() {
    long first = Long.getLong("lethe.seed", 1);
    return LongStream.range(first, first + Long.getLong("lethe.seeds", 2));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void anyCommandsAndRestores_agreeWithTheModelAndLeaveNothingThatWasDestroyed(long seed) {
    random = new Random(new SplittableRandom(seed).nextLong());
    Dice dice = new Dice(random, "model");
    try (Store steady = new Store(site)) {
      model = new Model(steady.pepper(), (flaw, what) -> objections.add(flaw + ": " + what));
      job.anchor();
      backUp();
      for (int round = 0; round < ROUNDS; round++) {
        for (int i = random.nextInt(25); i >= 0; i--) {
          send(draw(dice));
          // In the midst of some rounds.
          if (i == round % 12) {
            site.ringExpiries();
          }
        }
        job.commit();
        adversary.takeTables(site.store().db(), "lethe");
        disturb();
        check("seed " + seed + ", round " + round);
      }
      liftEverything();
      check("seed " + seed + ", at the end");
      attack();
    }
  }

  private Command draw(Dice dice) {
    int number = random.nextInt(PEOPLE);
    Subject subject = person(number);
    Subject other = person((number + (random.nextBoolean() ? 1 : PEOPLE - 1)) % PEOPLE);
    int roll = random.nextInt(20);
    if (roll < 9) {
      return dice.command(subject, other);
    }
    Command write = roll < 12 ? dice.shared(subject, other) : dice.write(subject);
    // Dated before every erasure, and unlike any other write.
    return random.nextInt(10) == 0 ? write.withTime(Instant.ofEpochSecond(sent.size())) : write;
  }

  private void disturb() {
    switch (random.nextInt(10)) {
      case 0, 1 -> backUp();
      case 2 -> job.settle();
      case 3 -> rotateUntil(STEPS.get(random.nextInt(STEPS.size())));
      case 4 -> job = site.start();
      case 5 -> restore();
      case 6 -> {
        job.anchor();
        restore();
      }
      default -> hastenExpiries();
    }
  }

  private void rotateUntil(Step step) {
    site.store().db().getExclusive(Rotation::request);
    job.until(step);
  }

  private void backUp() {
    follow();
    long logSize = site.store().db().get(Head::read).logSize();
    backups.add(new Backup(site.backup(), logSize, model.fates()));
  }

  /** Goes back to any backup, mostly a recent one, even if its history was abandoned since. */
  private void restore() {
    follow();
    adversary.takeTables(site.store().db(), "lethe");
    int chosen = Math.max(random.nextInt(backups.size()), random.nextInt(backups.size()));
    Backup backup = backups.get(chosen);
    // Only from such a history can a restore lose a write that its backup has.
    boolean severs = abandoned.contains(backup);
    backedUp = severs ? 0 : backup.logSize;
    abandoned.addAll(backups.subList(severs ? 0 : chosen + 1, backups.size()));
    model.rewind(backup.fates, severs);
    site.load(backup.name);
    Runnable restore = () -> Restore.run(site.store(), (done, of) -> {});
    site.tripwire.during(1 + random.nextInt(40), Fault.CRASH_AFTER, restore);
    site.close();
    restore.run();
    job = site.start().commit();
  }

  private void hastenExpiries() {
    site.ringExpiries();
    job.commit();
  }

  private void liftEverything() {
    for (int number = 0; number < PEOPLE; number++) {
      send(Command.order(Verb.RELEASE, person(number)));
      send(Command.order(Verb.RELEASE, person(number)).withId("model-id-0"));
      send(Command.order(Verb.UNRESTRICT, person(number)));
    }
    job.commit();
    hastenExpiries();
    job.settle();
  }

  private void attack() {
    Erasures erasures = new Erasures(site.store());
    assertThat(erasures.statuses(List.copyOf(model.erasures.keySet())))
        .isNotEmpty()
        .allMatch(status -> status.stage() == Stage.FINAL);
    adversary.takeTables(site.store().db(), "lethe");
    adversary.takeFiles(site.folder.resolve("keyring"));
    Adversary.Loot loot = adversary.attack(site.store().vault());
    Set<String> undestroyed = new HashSet<>(model.undestroyed());
    List<Location> living = new ArrayList<>();
    for (Command stray : strays()) {
      if (stray instanceof Command.Write write) {
        undestroyed.add(write.memory().text());
      } else if (stray instanceof Command.Lineage trace) {
        living.add(trace.location());
      }
    }
    assertThat(loot.rows()).isSubsetOf(undestroyed);
    for (int number = 0; number < PEOPLE; number++) {
      site.recall(person(number).id())
          .ifPresent(texts -> assertThat(texts).isSubsetOf(loot.rows()));
    }
    model.lineage().forEach(in -> living.add(((Command.Lineage) in.command()).location()));
    for (Input input : sent.values()) {
      if (input.command() instanceof Command.Lineage trace && !living.contains(trace.location())) {
        String record = '"' + trace.location().records().get(0) + '"';
        assertThat(loot.notes()).noneMatch(note -> note.contains(record));
      }
    }
  }

  /** A lost database may have stored these. They die with their subjects, and not before. */
  private List<Command> strays() {
    List<Command> strays = new ArrayList<>();
    rejected.forEach(
        (index, command) -> {
          if (model.erasures.tailMap(index).values().stream()
              .filter(erasure -> erasure.entry() instanceof Entry.Erased)
              .noneMatch(erasure -> command.subjects().contains(erasure.subject()))) {
            strays.add(command);
          }
        });
    return strays;
  }

  private void send(Command command) {
    RecordMetadata record = site.send(command);
    Lane lane = command instanceof Command.Write ? Lane.WRITES : Lane.COMMANDS;
    sent.put(
        new Place(new InputPartition(lane, 0), record.offset()),
        new Input(command, record.timestamp(), false));
  }

  private void check(String when) {
    job.anchor();
    follow();
    model.checkReads(site.store());
    model.checkExpiries(site.store());
    assertThat(objections).as(when).isEmpty();
  }

  private void follow() {
    TiledLog log = site.log();
    log.forEach(
        followed,
        log.checkpoint().size(),
        (bytes, index) -> take(log, index, Entries.decode(bytes)));
    followed = log.checkpoint().size();
  }

  private void take(TiledLog log, long index, Entry entry) {
    if (entry instanceof Entry.Stored write) {
      firstStored.putIfAbsent(write.from(), index);
    }
    if (entry instanceof Entry.Committed closing) {
      model.commit(
          commit, (at, first) -> closing.next().isEmpty() ? Optional.empty() : input(first));
      commit.clear();
    } else if (entry instanceof Entry.Lost lost) {
      for (long[] range : lost.writes()) {
        assertThat(range[0]).isGreaterThanOrEqualTo(backedUp);
        LongStream.rangeClosed(range[0], range[1])
            .mapToObj(write -> (Entry.Stored) Entries.decode(log.entry(write)))
            .forEach(write -> model.lose(firstStored.get(write.from())));
      }
    } else if (entry instanceof Entry.Restored) {
      model.restored(index);
    } else {
      if (entry instanceof Entry.Rejected e) {
        rejected.put(index, sent.get(e.from()).command());
      }
      commit.put(index, entry);
    }
  }

  /** A record is rejected if its ingest key was lost with the database. */
  private Optional<Input> input(Entry entry) {
    return entry instanceof Entry.Rejected ? Optional.empty() : Model.placeOf(entry).map(sent::get);
  }

  private static Subject person(int number) {
    return Subject.of("person-" + number);
  }
}
