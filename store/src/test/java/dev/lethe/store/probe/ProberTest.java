package dev.lethe.store.probe;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Json;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Subject;
import dev.lethe.core.command.Verb;
import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.entry.Finding;
import dev.lethe.core.subject.Owner;
import dev.lethe.core.subject.SubjectKey;
import dev.lethe.store.Head;
import dev.lethe.store.Store;
import dev.lethe.store.audit.KeyHoard;
import dev.lethe.store.db.Role;
import dev.lethe.store.drill.Site;
import dev.lethe.store.drill.Steps;
import dev.lethe.store.keyring.Kept;
import dev.lethe.store.keyring.Keyring;
import dev.lethe.store.restore.Restore;
import dev.lethe.store.subject.ProbeTable;
import dev.lethe.store.subject.Standing;
import dev.lethe.store.subject.Sweeper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProberTest {
  private static final float[] VECTOR = StandInScorer.embed("Alice is allergic to peanuts");
  private static final Probing LETTERS = StandInScorer.probing("letters");

  @AutoClose final Site site = new Site();
  private final Steps job = site.start();

  @BeforeEach
  void remember() {
    StandInScorer.CALLS.clear();
    site.send(Command.write("alice", Memory.ofEmbedding(VECTOR)));
    site.write("alice", "a newer memory without a vector");
    job.commit();
  }

  @Test
  void aVectorThatGaveItsTextAway_scoresAsNoiseOnceErased_andARestoreKeepsBothResults()
      throws Exception {
    String backup = site.backup();
    Finding before = probe("alice");
    assertThat(before.outcome()).isEqualTo(Finding.MEASURED);
    assertThat(before.scores()).isEqualTo(new Finding.Scores("letters", 7, 3, 1.0, 0.7));

    erase();
    while (new Sweeper(site.store().db()).step()) {}
    StandInScorer.CALLS.clear();
    Finding shredded = probe("alice");
    assertThat(shredded.outcome()).isEqualTo(Finding.NOTHING_OPENED);
    assertThat(shredded.attempt()).isEqualTo(attempt("anchored", 1, 0));

    job.settle();
    Finding after = probe("alice");
    assertThat(after.outcome()).isEqualTo(Finding.NOTHING_OPENED);
    assertThat(after.attempt()).isEqualTo(attempt("final", 1, 1));
    assertThat(after.scores().score()).isBetween(0.5, 0.9);
    assertThat(after.scores())
        .usingRecursiveComparison()
        .ignoringFields("score")
        .isEqualTo(before.scores());
    assertThat(inverted()).isNotEmpty().doesNotContain(VECTOR);

    JsonNode status = status("alice");
    assertThat(status.at("/before/score").asDouble()).isEqualTo(1.0);
    assertThat(status.at("/after/outcome").asText()).isEqualTo("nothing-opened");
    site.send(Command.order(Verb.PROBE, "bob"));
    job.commit().anchor();
    site.load(backup);
    assertThat(Restore.run(site.store(), (done, all) -> {})).isPresent();
    assertThat(status("alice")).isEqualTo(status);
    assertThat(status("bob").toString()).isEqualTo("{\"waiting\":1}");
  }

  @Test
  void aRootThatOutlivedAFinalErasure_isFoundAndTheVectorRecovered() throws Exception {
    probe("alice");
    Path root = site.folder.resolve("vault/" + site.store().db().get(Head::read).root() + ".root");
    byte[] snapshot = Files.readAllBytes(root);
    erase();
    job.settle();
    Files.write(root, snapshot);
    StandInScorer.CALLS.clear();

    Finding after = probe("alice");
    assertThat(after.outcome()).isEqualTo(Finding.RECOVERED);
    assertThat(after.attempt()).isEqualTo(attempt("final", 1, 1));
    assertThat(after.scores().score()).isEqualTo(1.0);
    assertThat(inverted()).contains(VECTOR);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aSpecimen_isClosedByTheRotationAfterAPartialErasureOrAnExpiry(boolean expiry)
      throws Exception {
    probe("alice");
    job.anchor();
    byte[] name = site.entries(Entry.ProbeResult.class).get(0).specimen();
    Specimen specimen = Specimen.read(site.store().exports(), name);
    site.erase("someone else");
    job.settle();
    assertThat(opens(specimen)).isTrue();

    if (expiry) {
      site.send(Command.write("alice", Memory.ofText("brief").withExpiry(Instant.EPOCH)));
      job.commit();
      site.update("UPDATE lethe.expiries SET due_ms = 1 WHERE true");
    } else {
      site.send(Command.erasePurposes(Subject.of("alice"), "ads"));
    }
    job.settle();
    assertThat(opens(specimen)).isFalse();
    assertThat(probe("alice").scores().score()).as("the vector itself survives").isEqualTo(1.0);
  }

  @Test
  void aKeyThatStayedInTheKeyring_isReportedEvenWithoutASpecimenOrAModel() throws Exception {
    site.update("CREATE TABLE spared AS SELECT * FROM lethe.keyring");
    erase();
    assertThat(probe("alice"))
        .isEqualTo(
            new Finding(Finding.NOTHING_FOUND, "no-vector", null, attempt("anchored", 0, 0)));

    site.update("INSERT INTO lethe.keyring SELECT * FROM spared ON CONFLICT DO NOTHING");
    assertThat(probe("alice", inverter("none")))
        .isEqualTo(new Finding(Finding.RECOVERED, "no-model", null, attempt("anchored", 2, 1)));
    assertThat(probe("alice").scores().score()).isEqualTo(1.0);
  }

  @Test
  void anAliasThatWasUnlinkedBeforeTheErasure_isNotTakenForASurvivingKey() throws Exception {
    site.send(Command.link(Subject.of("bob"), "alice"));
    assertThat(probe("bob").outcome()).isEqualTo(Finding.MEASURED);
    site.send(Command.unlink(Subject.of("bob"), "alice"));
    site.erase("bob");
    job.settle();

    assertThat(probe("bob").outcome()).isEqualTo(Finding.NOTHING_FOUND);
  }

  @Test
  void aProbeThatCannotRun_saysWhy_andHidesNoEarlierResult() throws Exception {
    site.send(Command.write("short", Memory.ofEmbedding(1, 2, 3)));
    site.send(Command.write("other", Memory.ofEmbedding(VECTOR).withModel("another")));
    site.send(Command.write("zero", Memory.ofEmbedding(new float[VECTOR.length])));
    site.send(Command.write("old", Memory.ofEmbedding(VECTOR).withExpiry(Instant.EPOCH)));
    site.send(Command.write("shares", Memory.ofEmbedding(VECTOR)).sharedWith("alice"));
    for (String subject : List.of("nobody", "zero", "old", "shares")) {
      assertThat(probe(subject)).as(subject).isEqualTo(Finding.notRun("no-vector"));
    }
    assertThat(StandInScorer.CALLS).isEmpty();
    assertThat(probe("short")).isEqualTo(Finding.notRun("wrong-size"));
    assertThat(probe("other")).isEqualTo(Finding.notRun("wrong-model"));

    probe("alice");
    assertThat(probe("alice", inverter("absent"))).isEqualTo(Finding.notRun("no-model"));
    for (String model : List.of("unloadable", "broken")) {
      assertThat(probe("alice", StandInScorer.probing(model)))
          .isEqualTo(Finding.notRun("model-failed"));
    }
    assertThat(status("alice").fieldNames()).toIterable().contains("before", "notRun");
    probe("alice");
    assertThat(status("alice").has("notRun")).isFalse();
  }

  @Test
  void aSampledWrite_isLoggedWithoutItsSubject_andNobodyRestrictedIsProbed() throws Exception {
    Probe sample =
        site.store()
            .db()
            .get(
                tx ->
                    tx.first(
                        "SELECT leaf, fence, batch, serial FROM lethe.memories ORDER BY serial",
                        r ->
                            new Probe.Sampled(
                                r.getLong(1), r.getLong(2), r.getLong(3), r.getLong(4))))
            .orElseThrow();
    run(sample, LETTERS);
    job.anchor();
    Entry.ProbeResult entry = site.entries(Entry.ProbeResult.class).get(0);
    assertThat(new String(Entries.encode(entry), UTF_8).replace(entry.at(), "T"))
        .isEqualTo(
            """
            {"type":"probe-result","v":1,"at":"T","finding":{"outcome":"measured","scores":\
            {"model":"letters","steps":7,"beam":3,"score":1.0,"control":0.7}}}""");
    assertThat(status("alice")).isNull();

    StandInScorer.CALLS.clear();
    site.send(Command.order(Verb.RESTRICT, "alice"));
    assertThat(probe("alice")).isEqualTo(Finding.notRun("restricted"));
    assertThat(run(sample, LETTERS)).isEqualTo(Finding.notRun("restricted"));
    assertThat(StandInScorer.CALLS).isEmpty();
  }

  /** Tries the specimen's own keys, and the subject's present one with all that it inherited. */
  private boolean opens(Specimen specimen) {
    Owner owner = specimen.key().owner();
    try (KeyHoard hoard = new KeyHoard(Set.of(owner.ref()))) {
      specimen.path().forEach(hoard::add);
      hoard.open(site.store());
      if (hoard.leaves().stream()
          .filter(found -> found.owner().equals(owner))
          .map(found -> new SubjectKey(owner, specimen.key().id(), found.key().copy()))
          .anyMatch(key -> catchThrowable(() -> key.decrypt(specimen.row())) == null)) {
        return true;
      }
    }
    return site.store()
        .keyring()
        .read(
            (tx, paths) -> {
              SubjectKey key = Keyring.fetch(tx, paths, List.of(owner)).get(owner);
              Kept.inherit(tx, List.of(key));
              return catchThrowable(() -> key.decrypt(specimen.row())) == null;
            });
  }

  private void erase() {
    site.erase("alice");
    job.commit().anchor();
  }

  private Finding.Attempt attempt(String stage, int ciphertexts, int keys) {
    return new Finding.Attempt(site.status("alice").index(), stage, ciphertexts, keys);
  }

  private Finding probe(String subject) throws InterruptedException {
    return probe(subject, LETTERS);
  }

  private Finding probe(String subject, Probing probing) throws InterruptedException {
    site.send(Command.order(Verb.PROBE, subject));
    job.commit().anchor();
    List<Long> open = site.store().db().get(tx -> ProbeTable.open(tx, 0, 2));
    assertThat(open).hasSize(1);
    return run(new Probe.Asked(open.get(0)), probing);
  }

  /** Runs a probe with the job's rights. */
  private Finding run(Probe probe, Probing probing) throws InterruptedException {
    site.role = Role.JOB;
    try (Store store = new Store(site);
        Prober prober = new Prober(store, probing)) {
      List<Entry.ProbeResult> results = prober.run(List.of(probe));
      ProbeLog.append(store, results);
      return results.get(0).finding();
    } finally {
      site.role = Role.OWNER;
    }
  }

  private JsonNode status(String subject) throws IOException {
    Standing standing = Standing.of(site.store(), Subject.of(subject));
    return new ObjectMapper().readTree(Json.object(standing.probes()::writeFields)).get("probes");
  }

  private static Probing inverter(String name) {
    return new Probing(name, LETTERS.setup(), 0, LETTERS.timeout(), false);
  }

  private static List<float[]> inverted() {
    return StandInScorer.CALLS.stream().flatMap(List::stream).toList();
  }
}
