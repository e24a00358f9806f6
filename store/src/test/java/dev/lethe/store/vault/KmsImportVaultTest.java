package dev.lethe.store.vault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KmsImportVaultTest extends KmsVaultContract {
  @Override
  boolean imports() {
    return true;
  }

  @Override
  List<String> laterStepsOfCreate() {
    return List.of("GetParametersForImport", "ImportKeyMaterial", "CreateAlias");
  }

  @Override
  void waitOutDestruction() {
    kms.advance(Duration.ofMinutes(5));
  }

  @Test
  void rootIsDyingWhileTheDeletionPropagatesAndCancellingBringsNothingBack() {
    byte[] wrapped = vault.wrap("root-1", key);
    vault.destroy("root-1");
    kms.advance(Duration.ofMinutes(4));
    assertThat(vault.state("root-1")).isInstanceOf(RootState.Dying.class);

    admin.cancelKeyDeletion(request -> request.keyId(keyId()));
    kms.advance(Duration.ofMinutes(1));

    assertThat(vault.state("root-1")).isEqualTo(new RootState.Gone());
    assertThat(admin.describeKey(request -> request.keyId(ALIAS)).keyMetadata().keyStateAsString())
        .isEqualTo("PendingImport");
    assertThatThrownBy(() -> vault.unwrap("root-1", wrapped)).isInstanceOf(RootGoneException.class);
  }

  @Test
  void deletionScheduledBySomeoneElseLeavesTheMaterialSoTheRootIsNotGone() {
    admin.scheduleKeyDeletion(request -> request.keyId(keyId()));
    vault.destroy("root-1");
    waitOutDestruction();

    assertThat(vault.state("root-1")).isInstanceOf(RootState.Dying.class);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"DeleteImportedKeyMaterial", "UpdateKeyDescription", "ScheduleKeyDeletion"})
  void destroyThatFailsAtAnyStepIsFinishedByTheNext(String step) {
    kms.fail(step, "AccessDeniedException");
    assertThatThrownBy(() -> vault.destroy("root-1")).isInstanceOf(VaultUnavailableException.class);
    kms.heal();

    open().destroy("root-1");
    waitOutDestruction();

    assertThat(vault.state("root-1")).isEqualTo(new RootState.Gone());
    assertThat(admin.describeKey(request -> request.keyId(ALIAS)).keyMetadata().deletionDate())
        .isNotNull();
  }
}
