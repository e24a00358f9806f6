package dev.lethe.store.finality;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.core.certificate.Verdict;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Header;
import dev.lethe.core.command.Json;
import dev.lethe.core.command.Location;
import dev.lethe.core.command.Stage;
import dev.lethe.core.command.Subject;
import dev.lethe.core.command.Verb;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.Head;
import dev.lethe.store.Pause;
import dev.lethe.store.adapter.Stores;
import dev.lethe.store.dossier.Preview;
import dev.lethe.store.drill.InMemory;
import dev.lethe.store.drill.Site;
import dev.lethe.store.drill.Steps;
import dev.lethe.store.keyring.RootTrial;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Erasures on their way through two other stores, step by step. */
class OtherStoresTest {
  private static final Subject BOB = Subject.of("bob");
  private static final String NOTE_KEYS =
      "SELECT count(*) FROM lethe.keyring WHERE substring(owner, 25, 8) = '\\x0000000000000002'";

  private final InMemory.Table graph = new InMemory.Table();
  private final InMemory.Table vectors = new InMemory.Table();
  @AutoClose final Site site = new Site();
  private final Steps job;

  OtherStoresTest() {
    Map<String, String> options = new HashMap<>(graph.options("graph"));
    options.putAll(vectors.options("vectors"));
    site.stores = new Stores(options);
    job = site.start();
    vectors.records.putAll(Map.of("v-1", "bob", "v-2", "slack:1", "v-3", "", "v-4", "carol"));
    graph.records.putAll(Map.of("g-1", "bob", "g-2", "carol"));
    site.write("bob", "own");
    site.send(Command.link(BOB, "slack:1"));
    site.send(Command.lineage(BOB, Location.of("vectors", "v-3")));
  }

  /** Takes one step with a new eraser, as after a crash. */
  private void visit(String... names) {
    long anchored = job.commit().anchor();
    for (String name : names) {
      try (StoreEraser eraser = new StoreEraser(job.store(), name)) {
        eraser.step(anchored);
      }
    }
  }

  private long number(String sql) {
    return site.store().db().get(tx -> tx.number(sql));
  }

  private boolean awaitsStores() {
    return site.store().db().get(tx -> Erasures.awaitsStores(tx, site.storeNames()));
  }

  private List<Entry.Copy> certified() {
    job.settle();
    return site.entries(Entry.Final.class).get(0).stores();
  }

  @Test
  void whileAStoreIsDown_nothingIsFinalAndAfterwardsTheNotesGoBeforeFinal() {
    site.send(Command.lineage(BOB, Location.of("warehouse")));
    site.send(Command.lineage(BOB, new Location("files", List.of(), null, true)));
    site.erase("bob");
    graph.stop();
    visit("graph");
    assertThat(awaitsStores()).as("for the store that was not tried yet").isTrue();
    visit("vectors");
    job.until(Step.FINISHED);

    assertThat(awaitsStores()).isFalse();
    assertThat(vectors.records).containsOnlyKeys("v-4");
    assertThat(site.status("bob").blockedBy())
        .contains("store graph", "it is down")
        .doesNotContain("vectors");
    assertThat(number(NOTE_KEYS)).isEqualTo(2);
    String rootOverNotes = site.store().db().get(Head::read).root();

    graph.restart();
    site.store().db().run(StoreEraser::forgetTroubles);
    assertThat(awaitsStores()).isTrue();
    visit("graph");
    job.until(() -> !site.entries(Entry.Confirmed.class).isEmpty());
    assertThat(number(NOTE_KEYS)).isZero();
    assertThat(site.status("bob").stage()).isEqualTo(Stage.ANCHORED);

    assertThat(certified())
        .containsExactly(
            new Entry.Copy("graph", Entry.Copy.DELETED, 1L),
            new Entry.Copy("vectors", Entry.Copy.DELETED, 3L),
            new Entry.Copy("warehouse", Entry.Copy.NOT_COVERED, null),
            new Entry.Copy("files", Entry.Copy.SHREDDED, null));
    assertThat(site.verdict("bob").finality().destroyedRoot()).isEqualTo(rootOverNotes);
    assertThat(RootTrial.of(site.store(), rootOverNotes).isDestroyed()).isTrue();
    assertThat(
            number("SELECT count(*) FROM lethe.notes")
                + number("SELECT count(*) FROM lethe.visits"))
        .isZero();
    assertThat(graph.records).containsOnlyKeys("g-2");
  }

  @Test
  void aStore_isLeftAloneUntilTheAnchorAndBelievedOnlyWhenItFindsNothingLeft() {
    site.erase("bob");
    long before = job.anchor();
    job.commit();
    try (StoreEraser eraser = new StoreEraser(job.store(), "vectors")) {
      eraser.step(before);
    }
    assertThat(vectors.records).hasSize(4);

    vectors.afterErase =
        () -> {
          throw new IllegalStateException("cut off while deleting bob");
        };
    graph.afterErase = () -> graph.records.put("g-1", "bob");
    visit("graph", "vectors");
    assertThat(site.status("bob").blockedBy())
        .contains("still has 1", "IllegalStateException")
        .doesNotContain("bob");

    vectors.afterErase = () -> {};
    graph.afterErase = () -> {};
    visit("graph", "vectors");
    assertThat(certified()).extracting(Entry.Copy::count).containsExactly(1L, 3L);
  }

  @Test
  void withAnAliasesNotesLost_whatIsKnownIsDeletedAndNoStoreIsCertified() {
    job.commit();
    Ref alias = site.store().pepper().identify(Subject.of("slack:1")).ref();
    site.update("DELETE FROM lethe.keyring WHERE owner = ?", (Object) alias.notes(0).bytes());
    site.erase("bob");
    visit("graph", "vectors");

    assertThat(vectors.records).containsOnlyKeys("v-2", "v-4");
    assertThat(certified())
        .hasSize(3)
        .extracting(Entry.Copy::state)
        .containsOnly(Entry.Copy.NOT_COVERED);
  }

  @Test
  void aDamagedNote_holdsUpItsOwnErasureAndNoOther() {
    site.erase("bob");
    visit("vectors");
    site.update("UPDATE lethe.notes SET sealed = sealed || '\\x00'");
    site.erase("carol");
    visit("graph", "vectors");
    job.until(() -> site.status("carol").stage() == Stage.FINAL);
    assertThat(site.status("bob").blockedBy()).contains("store graph", "notes fail their check");

    site.stores = new Stores(vectors.options("vectors"));
    site.erase("dan");
    visit("vectors");
    job.until(() -> site.status("dan").stage() == Stage.FINAL);
    assertThat(site.status("bob").stage()).isEqualTo(Stage.ANCHORED);
  }

  @Test
  void aStoreThatHangs_isGivenUpOnByAPreviewAndNamedIfItIsUnregistered()
      throws InterruptedException {
    job.commit().anchor();
    CountDownLatch interrupted = new CountDownLatch(1);
    graph.beforeCall =
        () -> {
          try {
            Pause.sleep(Duration.ofDays(1));
          } finally {
            interrupted.countDown();
          }
        };
    Json.Fields preview =
        Preview.read(site.store(), Command.erase(BOB)).askStores(site, Duration.ofSeconds(4));
    assertThat(new String(Json.object(preview), UTF_8)).contains("no answer within", "\"count\":3");
    assertThat(interrupted.await(1, TimeUnit.MINUTES)).isTrue();

    graph.stop();
    site.erase("bob");
    visit("graph", "vectors");
    site.stores = new Stores(vectors.options("vectors"));
    assertThat(certified()).contains(new Entry.Copy("graph", Entry.Copy.NOT_COVERED, null));
  }

  @Test
  void aPartialErasure_isPreviewedAndCertifiedWithEveryKnownPlaceNotCovered() {
    site.send(Command.lineage(Subject.of("slack:1"), Location.of("warehouse", "w-1")));
    site.send(Command.lineage(BOB, new Location("warehouse", List.of("w-2"), null, true)));
    job.commit().anchor();
    Command.Erase ads = new Command.Erase(Header.of(BOB), List.of("ads"));
    Json.Fields preview = Preview.read(site.store(), ads).askStores(site, Duration.ofMinutes(1));
    site.send(ads);

    assertThat(new String(Json.object(preview), UTF_8))
        .contains("\"otherStores\":\"not covered\"", "\"not covered\",\"recorded\":2")
        .containsOnlyOnce("warehouse");
    assertThat(certified())
        .containsExactlyInAnyOrderElementsOf(
            Stream.of("vectors", "warehouse", "graph").map(Entry.Copy::notCovered).toList());
    assertThat(vectors.records).hasSize(4);

    site.send(Command.order(Verb.FORGET, "bob").withId("m"));
    site.erase("bob");
    visit("graph", "vectors");
    job.settle();
    Entry.Final forgotten = site.entries(Entry.Final.class).get(1);
    Verdict verdict = site.verdict(forgotten.erasure(), "bob");

    assertThat(forgotten.stores())
        .allMatch(copy -> copy.state().equals(Entry.Copy.NOT_COVERED))
        .contains(
            Entry.Copy.notCovered("places that erasure " + site.status("bob").index() + " lists"));
    assertThat(new String(Json.object(out -> verdict.writeFields(out, true)), UTF_8))
        .contains("\"scope\":\"memory\",\"otherStores\":\"not covered\"");
  }
}
