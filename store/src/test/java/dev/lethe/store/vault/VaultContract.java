package dev.lethe.store.vault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.crypto.Secret;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/**
 * What every vault must do, short of the end of a destruction: see {@link DestroyingVaultContract}.
 */
abstract class VaultContract {
  private final List<Vault> opened = Collections.synchronizedList(new ArrayList<>());
  final Secret key = Secret.generate();
  Vault vault;

  /** Connects anew to this test's vault, which starts empty. */
  abstract Vault connect();

  /** Connects to a working key store that is not this deployment's. */
  abstract Vault connectToTheWrongPlace() throws Exception;

  final Vault open() {
    Vault another = connect();
    opened.add(another);
    return another;
  }

  @BeforeEach
  final void setUpDeployment() {
    vault = open();
    vault.create(Vault.PEPPER);
    vault.create("root-1");
  }

  @AfterEach
  final void closeVaults() {
    opened.forEach(Vault::close);
  }

  @Test
  void wrappedKeyOpensElsewhereEvenAfterASecondCreate() {
    byte[] wrapped = vault.wrap("root-1", key);
    Vault other = open();
    other.create("root-1");

    assertThat(other.unwrap("root-1", wrapped).exposeSecret()).isEqualTo(key.exposeSecret());
    assertThat(other.state("root-1")).isEqualTo(new RootState.Live());
    assertThat(other.calls()).isPositive();
  }

  @Test
  void racingCreatorsLoseNothingThatTheyWrap() throws Exception {
    int racers = 4;
    CyclicBarrier start = new CyclicBarrier(racers);
    Callable<byte[]> racer =
        () -> {
          Vault own = open();
          start.await();
          own.create("raced");
          return own.wrap("raced", key);
        };
    ExecutorService threads = Executors.newFixedThreadPool(racers);
    try {
      for (Future<byte[]> wrapped : threads.invokeAll(Collections.nCopies(racers, racer))) {
        assertThat(vault.unwrap("raced", wrapped.get()).exposeSecret())
            .isEqualTo(key.exposeSecret());
      }
    } finally {
      threads.shutdownNow();
    }
    assertThat(vault.roots()).containsExactly("raced", "root-1");
  }

  @Test
  void changedOrMisplacedBytesFailTheirCheck() {
    vault.create("root-2");
    byte[] wrapped = vault.wrap("root-1", key);
    byte[] flipped = wrapped.clone();
    flipped[flipped.length - 1] ^= 1;
    byte[] newer = wrapped.clone();
    newer[0] = 2;

    for (byte[] bad : List.of(flipped, newer, Arrays.copyOf(wrapped, 5), new byte[0])) {
      assertThatThrownBy(() -> vault.unwrap("root-1", bad)).isInstanceOf(IntegrityException.class);
    }
    assertThatThrownBy(() -> vault.unwrap("root-2", wrapped))
        .isInstanceOf(IntegrityException.class);
  }

  @Test
  void destroyingTwiceEndsOneRootsLifeAndNoOthers() {
    vault.create("root-10");
    byte[] wrapped = vault.wrap("root-10", key);

    vault.destroy("root-1");
    vault.destroy("root-1");

    assertThat(open().state("root-1")).isNotEqualTo(new RootState.Live());
    assertThat(vault.unwrap("root-10", wrapped).exposeSecret()).isEqualTo(key.exposeSecret());
  }

  @Test
  void rootThatWasRecordedButNeverCreatedIsGone() {
    vault.destroy("never-made");

    assertThat(vault.state("never-made")).isEqualTo(new RootState.Gone());
    assertThatThrownBy(() -> vault.wrap("never-made", key)).isInstanceOf(RootGoneException.class);
  }

  @Test
  void pepperIsUsableButNeitherListedNorDestroyed() {
    byte[] wrapped = vault.wrap(Vault.PEPPER, key);

    assertThatThrownBy(() -> vault.destroy(Vault.PEPPER)).hasMessageContaining("permanent");
    assertThat(vault.roots()).containsExactly("root-1");
    assertThat(vault.unwrap(Vault.PEPPER, wrapped).exposeSecret()).isEqualTo(key.exposeSecret());
  }

  @Test
  void wrongPlaceNeverLooksLikeDestruction() throws Exception {
    byte[] wrapped = vault.wrap("root-1", key);
    try (Vault wrong = connectToTheWrongPlace()) {
      assertUnavailable(wrong, wrapped);
    }
  }

  @Test
  void badNamesAreRefused() {
    for (String name : List.of("", "../up", "Upper", "a.b", "x".repeat(65))) {
      assertThatThrownBy(() -> vault.create(name)).isInstanceOf(IllegalArgumentException.class);
      assertThatThrownBy(() -> vault.state(name)).isInstanceOf(IllegalArgumentException.class);
      assertThatThrownBy(() -> vault.destroy(name)).isInstanceOf(IllegalArgumentException.class);
      assertThatThrownBy(() -> vault.wrap(name, key)).isInstanceOf(IllegalArgumentException.class);
    }
  }

  final void assertUnavailable(Vault vault, byte[] wrapped) {
    List<Runnable> calls =
        List.of(
            () -> vault.state("root-1"),
            () -> vault.wrap("root-1", key),
            () -> vault.unwrap("root-1", wrapped),
            () -> vault.destroy("root-1"),
            vault::roots);
    for (Runnable call : calls) {
      assertThatThrownBy(call::run).isInstanceOf(VaultUnavailableException.class);
    }
  }
}
