package dev.lethe.store.vault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

/** The rest of the contract, for every key store that can carry a destruction through. */
abstract class DestroyingVaultContract extends VaultContract {
  /** Lets the time pass that a destruction takes in this vault. */
  void waitOutDestruction() {}

  @Test
  void destroyedRootOpensNothingEvenForThoseWhoUsedItBefore() {
    vault.create("root-2");
    Vault other = open();
    byte[] wrapped = other.wrap("root-1", key);

    vault.destroy("root-1");

    assertThatThrownBy(() -> other.unwrap("root-1", wrapped)).isInstanceOf(RootGoneException.class);
    assertThatThrownBy(() -> other.wrap("root-1", key)).isInstanceOf(RootGoneException.class);
    waitOutDestruction();
    for (Vault any : new Vault[] {vault, other, open()}) {
      assertThat(any.state("root-1")).isEqualTo(new RootState.Gone());
      assertThat(any.roots()).containsExactly("root-2");
      assertThatThrownBy(() -> any.unwrap("root-1", wrapped)).isInstanceOf(RootGoneException.class);
      any.destroy("root-1");
    }
  }
}
