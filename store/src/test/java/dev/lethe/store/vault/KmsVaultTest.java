package dev.lethe.store.vault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.Test;

class KmsVaultTest extends KmsVaultContract {
  @Override
  boolean imports() {
    return false;
  }

  @Override
  List<String> laterStepsOfCreate() {
    return List.of("CreateAlias");
  }

  @Override
  void waitOutDestruction() {
    kms.advance(Duration.ofDays(7));
  }

  @Test
  void rootIsDyingAndListedUntilKmsDeletesIt() {
    Instant due = kms.clock().instant().plus(Duration.ofDays(7)).truncatedTo(ChronoUnit.SECONDS);
    vault.destroy("root-1");
    kms.advance(Duration.ofDays(6));
    vault.destroy("root-1");

    assertThat(vault.state("root-1")).isEqualTo(new RootState.Dying(due));
    assertThat(vault.roots()).containsExactly("root-1");
    assertThatThrownBy(() -> vault.create("root-1")).isInstanceOf(RootGoneException.class);
  }

  @Test
  void cancelledDeletionIsLiveUntilDestroyedAgain() {
    vault.destroy("root-1");
    admin.cancelKeyDeletion(request -> request.keyId(keyId()));
    waitOutDestruction();
    assertThat(vault.state("root-1")).isEqualTo(new RootState.Live());
    assertThatThrownBy(() -> vault.wrap("root-1", key))
        .isInstanceOf(VaultUnavailableException.class);

    vault.destroy("root-1");

    assertThat(vault.state("root-1")).isInstanceOf(RootState.Dying.class);
    waitOutDestruction();
    assertThat(vault.state("root-1")).isEqualTo(new RootState.Gone());
  }

  @Test
  void throttlingAndOutagesAreUnavailable() {
    byte[] wrapped = vault.wrap("root-1", key);
    kms.fail("*", "ThrottlingException");
    assertThatThrownBy(() -> vault.state("root-1"))
        .isInstanceOf(VaultUnavailableException.class)
        .hasMessageContaining("Throttling");
    kms.close();
    assertUnavailable(vault, wrapped);
  }

  @Test
  void settingsThatKmsWouldRefuseLaterAreRefusedAtOnce() {
    assertThatThrownBy(() -> new KmsVault.Settings("a/b", null, null, 7, false))
        .hasMessageContaining("deployment name");
    assertThatThrownBy(() -> new KmsVault.Settings("a", null, null, 6, false))
        .hasMessageContaining("7 to 30");
  }
}
