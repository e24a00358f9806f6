package dev.lethe.store.finality;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.core.command.Subject;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.note.Checkpoint;
import dev.lethe.store.Head;
import dev.lethe.store.drill.Adversary;
import dev.lethe.store.drill.Site;
import dev.lethe.store.drill.Steps;
import dev.lethe.store.drill.Tripwire.Fault;
import dev.lethe.store.restore.Restore;
import dev.lethe.store.subject.Memories;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Fails each change of a start, a commit, its anchoring and a rotation in turn. */
class CrashModelTest {
  private static final long SEED = Long.getLong("lethe.seed", 5);

  @AutoClose final Site site = new Site();
  private final Random random = new Random(SEED);
  private final Adversary adversary = new Adversary();
  private final Map<String, List<String>> living = new TreeMap<>();
  private final List<String> erased = new ArrayList<>();
  private int writes;
  private int people;

  @ParameterizedTest
  @EnumSource
  void faultAtAnyStepLosesNothingRevivesNobodyAndTheRotationCompletes(Fault fault) {
    Steps first = site.start();
    // Enough for several inner keys, so that a rotation replaces some and keeps others.
    while (people < 20) {
      write("person-" + people++);
    }
    first.settle();

    List<String> hits = new ArrayList<>();
    for (int n = 1; ; n++) {
      Checkpoint before = site.log().checkpoint();
      sendRound();
      Optional<String> hit = site.tripwire.during(n, fault, () -> site.start().settle());
      adversary.takeTables(site.store().db(), "lethe");
      if (fault != Fault.COMMIT_UNANSWERED) {
        site.start().settle();
      }
      check("seed %d, change %d: %s".formatted(SEED, n, hit), before);
      if (hit.isEmpty()) {
        break;
      }
      hits.add(hit.get());
    }

    assertThat(hits).hasSizeGreaterThan(20).contains("Connection.commit");
    if (fault != Fault.COMMIT_UNANSWERED) {
      assertThat(hits)
          .contains(
              "Vault.create",
              "Vault.destroy",
              "ObjectStore.claim",
              "ObjectStore.put",
              "ObjectStore.create",
              "ObjectStore.createAll",
              "ObjectStore.replace");
    }
    assertThat(site.entries(Entry.Stored.class)).hasSize(writes);
    assertThat(site.entries(Entry.Final.class))
        .extracting(Entry.Final::erasure)
        .doesNotHaveDuplicates()
        .hasSameSizeAs(erased);
    assertThat(erased).allSatisfy(subject -> assertThat(site.recall(subject)).isEmpty());
    site.log().verifyAll(progress -> {});
    assertThat(Restore.run(site.store(), (done, of) -> {}))
        .as("the two logs are the same")
        .isEmpty();

    adversary.takeTables(site.store().db(), "lethe");
    site.wal().ifPresent(adversary::takeFiles);
    adversary.takeFiles(site.folder.resolve("keyring"));
    assertThat(adversary.attack(site.store().vault()).rows())
        .containsExactlyInAnyOrderElementsOf(
            living.values().stream().flatMap(List::stream).toList());
  }

  private void sendRound() {
    write("person-" + people++);
    write(anyone());
    String leaving = anyone();
    write(leaving);
    site.erase(leaving);
    living.remove(leaving);
    erased.add(leaving);
    site.write(erased.get(random.nextInt(erased.size())), "too late");
  }

  private void write(String subject) {
    // Without an id, so that a write that is stored twice shows twice.
    String text = "text " + writes++;
    site.write(subject, text);
    living.computeIfAbsent(subject, unused -> new ArrayList<>()).add(text);
  }

  private String anyone() {
    return List.copyOf(living.keySet()).get(random.nextInt(living.size()));
  }

  private void check(String round, Checkpoint before) {
    site.log().verifyExtends(before);
    assertThat(site.verdict(erased.get(erased.size() - 1)).stage()).as(round).isEqualTo("final");
    assertThat(site.store().vault().roots())
        .as(round)
        .containsExactly(site.store().db().get(Head::read).root());
    living.forEach(
        (subject, texts) ->
            assertThat(Memories.recallUnchecked(site.store(), Subject.of(subject)).orElseThrow())
                .as(round)
                .extracting(version -> version.memory().text())
                .isEqualTo(texts));
  }
}
