package dev.lethe.store.vault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.kms.KmsClient;

/** What a KMS vault must do, whether its roots are generated or imported. */
abstract class KmsVaultContract extends DestroyingVaultContract {
  static final String ALIAS = "alias/lethe/test/root-1";

  @AutoClose final FakeKms kms = new FakeKms();
  @AutoClose final KmsClient admin = kms.client();

  abstract boolean imports();

  /** The calls that {@code create} makes after the key exists. */
  abstract List<String> laterStepsOfCreate();

  @Override
  final Vault connect() {
    return kms.vault("test", imports());
  }

  @Override
  final Vault connectToTheWrongPlace() {
    return kms.vault("tes", imports());
  }

  final String keyId() {
    return admin.describeKey(request -> request.keyId(ALIAS)).keyMetadata().keyId();
  }

  @Test
  void deletedAliasNeitherHidesNorReplacesItsKey() {
    byte[] wrapped = vault.wrap("root-1", key);
    String id = keyId();
    admin.deleteAlias(request -> request.aliasName(ALIAS));

    assertThat(open().state("root-1")).isEqualTo(new RootState.Live());
    open().create("root-1");
    assertThat(open().unwrap("root-1", wrapped).exposeSecret()).isEqualTo(key.exposeSecret());
    open().destroy("root-1");
    assertThat(admin.describeKey(request -> request.keyId(id)).keyMetadata().deletionDate())
        .isNotNull();
  }

  @Test
  void changedDescriptionDoesNotHideAKey() {
    admin.updateKeyDescription(request -> request.keyId(keyId()).description("tidied up"));

    assertThat(open().roots()).containsExactly("root-1");
  }

  @Test
  void deniedRootIsUnavailableWithOrWithoutItsAlias() {
    byte[] wrapped = vault.wrap("root-1", key);
    kms.fail(keyId(), "AccessDeniedException");

    assertUnavailable(vault, wrapped);
    assertUnavailable(open(), wrapped);
    admin.deleteAlias(request -> request.aliasName(ALIAS));
    assertUnavailable(open(), wrapped);
  }

  @Test
  void otherPeoplesKeysAreLeftAloneAndExaminedOnce() {
    String locked = admin.createKey(request -> {}).keyMetadata().keyId();
    admin.createAlias(request -> request.aliasName("alias/payroll").targetKeyId(locked));
    kms.fail(locked, "AccessDeniedException");
    try (Vault neighbour = kms.vault("test-2", imports())) {
      neighbour.create(Vault.PEPPER);
      neighbour.create("root-1");

      vault.destroy("root-1");

      assertThat(neighbour.state("root-1")).isEqualTo(new RootState.Live());
    }
    long before = vault.calls();
    vault.roots();
    // Two pages each of aliases and keys, then the pepper and the root.
    assertThat(vault.calls() - before).isEqualTo(6);
  }

  @Test
  void wrappingAndUnwrappingCostOneCallEach() {
    long before = vault.calls();

    vault.unwrap("root-1", vault.wrap("root-1", key));

    assertThat(vault.calls() - before).isEqualTo(2);
  }

  @Test
  void createThatFailsAtAnyStepCanBeRepeatedAndLeavesNoKeyAfterDestroy() {
    for (String step : laterStepsOfCreate()) {
      kms.fail(step, "AccessDeniedException");
      String root = "root-at-" + laterStepsOfCreate().indexOf(step);
      assertThatThrownBy(() -> open().create(root)).isInstanceOf(VaultUnavailableException.class);
      kms.heal();

      open().create(root);
      assertThat(vault.unwrap(root, open().wrap(root, key)).exposeSecret())
          .isEqualTo(key.exposeSecret());
      vault.destroy(root);
    }
    kms.advance(Duration.ofDays(7));
    assertThat(admin.listKeysPaginator().keys()).hasSize(2);
  }

  @Test
  void newKeyThatKmsDoesNotKnowYetIsWaitedForAndNeverGone() {
    kms.account.lagInCalls = 2;
    kms.account.listingsLag = true;
    vault.create("root-2");
    assertThat(vault.roots()).containsExactly("root-1", "root-2");

    kms.fail(keyId(), "NotFoundException");
    assertThatThrownBy(() -> vault.state("root-1")).isInstanceOf(VaultUnavailableException.class);
  }
}
