package dev.lethe.store.finality;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.core.command.Stage;
import dev.lethe.core.entry.Entry;
import dev.lethe.store.drill.Site;
import dev.lethe.store.drill.Steps;
import dev.lethe.store.vault.FakeKms;
import dev.lethe.store.vault.VaultUnavailableException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.kms.KmsClient;
import software.amazon.awssdk.services.kms.model.KeyState;

class KmsFinalityTest {
  @AutoClose final FakeKms kms = new FakeKms();
  @AutoClose final Site site = new Site();
  private Steps job;

  @Test
  void overlappingRotationsBecomeFinalOnlyOnceEveryEarlierRootIsDeleted() {
    start(false);
    eraseAndWait("alice");
    assertThat(site.status("alice").blockedBy()).contains("-0-first, due at");
    kms.advance(Duration.ofDays(3));
    eraseAndWait("bob");
    assertThat(site.store().db().get(Rotation::open)).hasSize(2);

    kms.advance(Duration.ofDays(4));
    job.until(() -> site.status("alice").stage() == Stage.FINAL);
    assertThat(site.verdict("bob").stage()).isEqualTo("anchored");

    kms.advance(Duration.ofDays(3));
    job.settle();
    assertThat(site.verdict("bob").finality().rotation()).isEqualTo(2);
    assertThat(site.texts("carol")).containsExactly("carol's");
  }

  @Test
  void cancelledDeletionIsScheduledAgainAndHoldsUpLaterErasuresToo() {
    start(false);
    eraseAndWait("alice");
    try (KmsClient admin = kms.client()) {
      String first =
          admin.listKeysPaginator().keys().stream()
              .map(key -> key.keyId())
              .filter(id -> state(admin, id) == KeyState.PENDING_DELETION)
              .findFirst()
              .orElseThrow();
      eraseAndWait("bob");
      kms.advance(Duration.ofDays(6));
      admin.cancelKeyDeletion(request -> request.keyId(first));
      job.until(() -> state(admin, first) == KeyState.PENDING_DELETION);
    }

    // The root that bob's own rotation replaced is gone by now.
    kms.advance(Duration.ofDays(6));
    job.until(() -> String.valueOf(site.status("bob").blockedBy()).contains("-0-first"));
    assertThat(site.entries(Entry.Final.class)).isEmpty();

    kms.advance(Duration.ofDays(1));
    job.settle();
    assertThat(site.entries(Entry.Final.class)).hasSize(2);
  }

  @Test
  void importedMaterialIsFinalWithinAnHour() {
    start(true);
    eraseAndWait("alice");

    kms.advance(Duration.ofHours(1));
    job.settle();

    assertThat(site.verdict("alice").stage()).isEqualTo("final");
    assertThat(site.texts("carol")).containsExactly("carol's");
  }

  @Test
  void outageOfKmsNeverCountsAsADeletion() {
    start(false);
    eraseAndWait("alice");
    kms.advance(Duration.ofDays(7));
    kms.fail("*", "AccessDeniedException");

    assertThatThrownBy(job::settle).isInstanceOf(VaultUnavailableException.class);
    assertThat(site.entries(Entry.Final.class)).isEmpty();
  }

  @Test
  void rotationMakesAsManyKmsCallsForManyErasuresAsForOne() {
    start(false);
    IntStream.range(0, 80).forEach(i -> site.write("person-" + i, "text"));
    callsToErase(List.of("alice"));

    long forOne = callsToErase(List.of("bob"));
    long forMany = callsToErase(IntStream.range(0, 40).mapToObj(i -> "person-" + 2 * i).toList());

    assertThat(forMany).isEqualTo(forOne).isBetween(1L, 40L);
  }

  /** Counts up to the scheduling of the deletion, and the one look that finds it done. */
  private long callsToErase(List<String> subjects) {
    subjects.forEach(site::erase);
    job.commit();
    long before = job.store().vault().calls();
    job.until(this::isWaitingForKms);
    kms.advance(Duration.ofDays(7));
    job.settle();
    return job.store().vault().calls() - before;
  }

  private void start(boolean importMaterial) {
    site.vaults = () -> kms.vault("test", importMaterial);
    job = site.start();
    Stream.of("alice", "bob", "carol").forEach(name -> site.write(name, name + "'s"));
  }

  private void eraseAndWait(String subject) {
    site.erase(subject);
    job.until(
        () ->
            String.valueOf(site.status(subject).blockedBy())
                .startsWith("the vault to destroy root"));
    assertThat(site.verdict(subject).stage()).isEqualTo("anchored");
  }

  private boolean isWaitingForKms() {
    return site.store().db().get(Rotation::open).stream().anyMatch(r -> !r.waitsFor().isEmpty());
  }

  private static KeyState state(KmsClient admin, String id) {
    return admin.describeKey(request -> request.keyId(id)).keyMetadata().keyState();
  }
}
