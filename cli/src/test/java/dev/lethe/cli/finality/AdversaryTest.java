package dev.lethe.cli.finality;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.cli.rig.Job;
import dev.lethe.cli.rig.Rig;
import dev.lethe.cli.rig.Servers;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.CommandWriter;
import dev.lethe.core.command.Location;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Outcome;
import dev.lethe.core.command.Result;
import dev.lethe.core.command.Stage;
import dev.lethe.core.command.Subject;
import dev.lethe.core.command.Verb;
import dev.lethe.store.Pause;
import dev.lethe.store.drill.Adversary;
import dev.lethe.store.drill.Tripwire;
import dev.lethe.store.subject.Standing;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Promises 1 and 2, against someone who keeps all that the real job ever stores. */
class AdversaryTest {
  private static final int PEOPLE = 80;
  private static final int ROUNDS = 4;

  @AutoClose final Rig rig = new Rig();
  private final Random random = new Random(3);
  private final Markers markers = new Markers();
  private final Adversary adversary = new Adversary();
  private final AtomicInteger aborts = new AtomicInteger();
  private final Set<String> leaks = new TreeSet<>();

  /** The texts of each subject who is not erased, since their last erasure. */
  private final Map<String, List<String>> living = new TreeMap<>();

  private final List<String> erased = new ArrayList<>();
  private final Set<Long> erasures = new TreeSet<>();

  /**
   * The texts that partial erasures left, and their subjects, whom a command put in keyed state.
   */
  private final List<String> spared = new ArrayList<>();

  private final List<Subject> saved = new ArrayList<>();
  private int texts;

  @Test
  void hoardOpensErasedDataUntilItIsFinalAndEveryoneElsesAlwaysAndHoldsNothingInClear() {
    // Rotations come when asked for. RocksDB's Snappy could split a marker, so it is turned off.
    rig.set("lethe.keyring.rotation-interval", "1 d")
        .set("state.backend.rocksdb.compression.per.level", "NO_COMPRESSION")
        .set("state.backend.rocksdb.localdir", rig.folder().root().resolve("rocksdb").toString())
        .prepare();
    keepEveryCommittedRow();
    abortEveryFifthChange();
    Job job = rig.start(2);
    rig.awaitRotation(rig.requestRotation());
    IntStream.range(0, PEOPLE).forEach(i -> living.put(markers.word + "-" + i, new ArrayList<>()));

    for (int round = 0; round < ROUNDS; round++) {
      long rotation = rig.requestRotation();
      List<CompletableFuture<Result>> sent = traffic();
      hoard(smallFolders());
      partlyErase("round-" + round);
      String savepoint = job.savepoint();
      if (round == 1) {
        // Whatever is staged now is abandoned, and stays in the hoard.
        job.cancel();
        job = rig.start(1, savepoint);
      }
      collect(sent);
      rig.awaitRotation(rotation);
    }
    rig.awaitRotation(rig.requestRotation());

    // The control: more erasures, which stay at anchored for want of a rotation.
    List<String> doomed = partlyErase("control");
    String last = anyoneLiving();
    collect(List.of(write(last), write(anyoneLiving())));
    List<String> lastTexts = living.remove(last);
    Result answer = rig.sendInOrder(Command.erase(last)).get(0);
    erasures.add(answer.certificate());
    hoard(allFolders());
    assertThat(rig.stage(answer.certificate())).isEqualTo(Stage.ANCHORED);
    Adversary.Loot early = adversary.attack(rig.store().vault());
    assertThat(early.rows()).containsAll(lastTexts).containsAll(doomed);
    assertThat(early.notes()).anyMatch(note -> note.contains("control-leaving"));
    assertThat(early.sealed()).contains(lastTexts.get(lastTexts.size() - 1));

    rig.await("the notes to go", () -> rig.number("SELECT count(*) FROM lethe.errands") == 0);
    rig.awaitRotation(rig.requestRotation());
    String survivor = anyoneLiving();
    collect(List.of(write(survivor)));
    job.checkpoint();
    rig.entries();
    hoard(allFolders());

    assertThat(erasures).hasSizeGreaterThan(20).allMatch(index -> rig.stage(index) == Stage.FINAL);
    assertThat(aborts).hasValueGreaterThan(20);
    Adversary.Loot loot = adversary.attack(rig.store().vault());
    assertThat(loot.rows())
        .containsExactlyInAnyOrderElementsOf(
            Stream.concat(living.values().stream().flatMap(List::stream), spared.stream())
                .toList());
    assertThat(loot.notes()).hasSize(ROUNDS + 1).allMatch(note -> note.contains("-staying"));
    // Earlier ingest keys are gone for everyone, so just the write since the rotation opens.
    assertThat(loot.sealed()).containsExactly(markers.memory("text " + (texts - 1)).text());
    living.forEach(
        (subject, expected) ->
            assertThat(rig.texts(subject)).containsExactlyInAnyOrderElementsOf(expected));

    assertThat(leaks).isEmpty();
    assertSearchSeesKeyedState(rig.folder().root().resolve("savepoints"));
    assertSearchSeesKeyedState(rig.folder().root().resolve("checkpoints"));
    byte[] clear = CommandWriter.toJson(Command.write(survivor, markers.memory("clear")));
    rig.plain(new ProducerRecord<>(rig.topics().writes(), 0, null, clear));
    hoard(smallFolders());
    assertThat(leaks)
        .anyMatch(leak -> leak.startsWith("word in /"))
        .anyMatch(leak -> leak.startsWith("vector"));
  }

  /** Sends writes, erasures, late writes and reopens without waiting, beside a rotation. */
  private List<CompletableFuture<Result>> traffic() {
    List<CompletableFuture<Result>> sent = new ArrayList<>();
    for (int i = 1; i <= 300; i++) {
      sent.add(write(anyoneLiving()));
      if (i % 30 == 0) {
        String leaving = anyoneLiving();
        // On the other topic, so it races the erasure: stored or refused, it must not survive.
        sent.add(rig.client().send(Command.write(leaving, markers.memory("racing " + texts++))));
        sent.add(rig.client().sendInOrder(Command.erase(leaving)));
        living.remove(leaving);
        erased.add(leaving);
        Pause.sleep(Duration.ofMillis(60));
      }
      if (i % 100 == 0) {
        String returning = erased.remove(0);
        sent.add(rig.client().sendInOrder(Command.reopen(returning)));
        living.put(returning, new ArrayList<>());
      }
    }
    return sent;
  }

  /** Sends every other type of command, and returns the texts that these destroy. */
  private List<String> partlyErase(String name) {
    String word = markers.word;
    Subject staying = Subject.of(word + name + "-staying");
    Subject leaving = Subject.of(word + name + "-leaving");
    Subject alias = Subject.of(word + name + "-alias");
    Memory replaced = markers.memory(name + " replaced");
    Memory forgotten = markers.memory(name + " forgotten").withId(replaced.id());
    Memory survivor = markers.memory(name + " survivor");
    List<Command.Write> doomed =
        List.of(
            Command.write(staying, replaced),
            Command.write(staying, forgotten),
            Command.write(staying, markers.memory(name + " advert").withPurpose(word)),
            Command.write(staying, markers.memory(name + " brief").withExpiry(Instant.EPOCH)),
            Command.write(staying, markers.memory(name + " shared")).sharedWith(alias.id()),
            Command.write(alias, markers.memory(name + " aliased")));
    rig.sendInOrder(doomed);
    rig.sendInOrder(
        Command.write(staying, survivor),
        Command.lineage(staying, Location.of("warehouse", word)),
        Command.lineage(leaving, Location.of("warehouse", word)),
        Command.link(leaving, alias.id()),
        Command.order(Verb.HOLD, alias).withId(word),
        Command.order(Verb.RESTRICT, alias).withId(word));
    // Looks are as far apart as rotations, so this one is brought forward.
    rig.store().db().run(tx -> tx.update("UPDATE lethe.expiries SET due_ms = 1"));
    rig.await("the expiry", () -> rig.number("SELECT count(*) FROM lethe.expiries") == 0);
    rig.sendInOrder(
        Command.erase(leaving).withId(word), Command.order(Verb.RELEASE, leaving).withId(word));
    rig.sendInOrder(
            Command.order(Verb.FORGET, staying).withId(replaced.id()),
            Command.erasePurposes(staying, word))
        .forEach(result -> erasures.add(result.certificate()));
    erasures.add(Standing.of(rig.store(), alias).erasure());
    spared.add(survivor.text());
    saved.add(staying);
    return doomed.stream().map(write -> write.memory().text()).toList();
  }

  private CompletableFuture<Result> write(String subject) {
    Memory memory = markers.memory("text " + texts++);
    living.get(subject).add(memory.text());
    return rig.client().sendInOrder(Command.write(subject, memory));
  }

  private void collect(List<CompletableFuture<Result>> sent) {
    sent.stream()
        .map(rig::answer)
        .filter(result -> result.outcome() == Outcome.ERASED)
        .forEach(result -> erasures.add(result.certificate()));
  }

  private String anyoneLiving() {
    return List.copyOf(living.keySet()).get(random.nextInt(living.size()));
  }

  /** A version can be replaced between two looks, so triggers copy each one. */
  private void keepEveryCommittedRow() {
    rig.store()
        .db()
        .run(
            tx -> {
              tx.update("CREATE SCHEMA hoard");
              for (String table : Adversary.TABLES) {
                tx.update(
                    """
            CREATE TABLE hoard.%1$s AS SELECT * FROM lethe.%1$s;
            CREATE FUNCTION hoard.keep_%1$s() RETURNS trigger LANGUAGE plpgsql
              AS $$ BEGIN INSERT INTO hoard.%1$s SELECT NEW.*; RETURN NULL; END $$;
            CREATE TRIGGER keep AFTER INSERT OR UPDATE ON lethe.%1$s
              FOR EACH ROW EXECUTE FUNCTION hoard.keep_%1$s()"""
                        .formatted(table));
              }
            });
  }

  private void abortEveryFifthChange() {
    AtomicInteger changes = new AtomicInteger();
    rig.hooks()
        .onCommit(
            (real, commit) -> {
              if (Tripwire.hasWritten(real) && changes.incrementAndGet() % 5 == 0) {
                aborts.incrementAndGet();
                real.rollback();
                throw new SQLException("aborted by the test", "40001");
              }
              commit.proceed();
            });
  }

  private void hoard(List<Path> folders) {
    adversary.takeTables(rig.store().db(), "hoard");
    for (Path folder : folders) {
      Adversary.eachFile(
          folder,
          (file, bytes) -> {
            adversary.take(bytes);
            markers.in(bytes).forEach(form -> leaks.add(form + " in " + file));
          });
    }
  }

  /** Checkpoints, savepoints, exports, the log, RocksDB's working files, and Kafka's segments. */
  private List<Path> smallFolders() {
    List<Path> folders = new ArrayList<>(List.of(rig.folder().root()));
    folders.addAll(
        children(
            Servers.root().resolve("kafka/data"),
            name -> name.startsWith(rig.topics().prefix() + ".")));
    return folders;
  }

  /** Also the WAL, the database's own files and the server's log. */
  private List<Path> allFolders() {
    try (Connection connection = rig.backends().connect();
        Statement statement = connection.createStatement()) {
      // The WAL first, since a checkpoint lets the server reuse it.
      hoard(List.of(Servers.postgres().dataDir().resolve("pg_wal")));
      statement.execute("CHECKPOINT");
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
    long oid = rig.number("SELECT oid FROM pg_database WHERE datname = current_database()");
    List<Path> folders = smallFolders();
    folders.add(Servers.postgres().dataDir().resolve("base/" + oid));
    folders.addAll(children(Servers.root().resolve("postgres"), name -> name.endsWith(".log")));
    return folders;
  }

  /** Keyed state holds subjects' refs, so a search that finds none is blind there. */
  private void assertSearchSeesKeyedState(Path folder) {
    List<String> refs =
        saved.stream()
            .map(subject -> rig.store().pepper().identify(subject).ref())
            .map(ref -> new String(ref.bytes(), ISO_8859_1))
            .toList();
    List<Path> holders = new ArrayList<>();
    Adversary.eachFile(
        folder,
        (file, bytes) -> {
          if (refs.stream().anyMatch(new String(bytes, ISO_8859_1)::contains)) {
            holders.add(file);
          }
        });
    assertThat(holders).as("files under %s", folder).isNotEmpty();
  }

  private static List<Path> children(Path folder, Predicate<String> wanted) {
    try (Stream<Path> all = Files.list(folder)) {
      List<Path> found = all.filter(path -> wanted.test(path.getFileName().toString())).toList();
      assertThat(found).as("in %s", folder).isNotEmpty();
      return found;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
