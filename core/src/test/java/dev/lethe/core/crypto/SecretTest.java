package dev.lethe.core.crypto;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.core.IntegrityException;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.junit.jupiter.api.Test;

class SecretTest {
  private static final byte[] CONTEXT = {1, 2};

  private final Secret secret = Secret.generate();

  @Property(seed = "1", tries = 50)
  void whatIsSealed_isPlainAesGcmUnderAFreshNonce(@ForAll byte[] plaintext, @ForAll byte[] context)
      throws GeneralSecurityException {
    byte[] sealed = secret.seal(plaintext, context);
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(
        Cipher.DECRYPT_MODE,
        new SecretKeySpec(secret.exposeSecret(), "AES"),
        new GCMParameterSpec(128, sealed, 0, 12));
    cipher.updateAAD(context);

    assertThat(cipher.doFinal(sealed, 12, sealed.length - 12)).isEqualTo(plaintext);
    assertThat(secret.open(sealed, context)).isEqualTo(plaintext);
    assertThat(secret.seal(plaintext, context)).isNotEqualTo(sealed);
  }

  @Test
  void anyChangeOfBytesKeyOrContext_failsToOpen() {
    byte[] sealed = secret.seal(new byte[] {7, 8, 9}, CONTEXT);

    for (int i = 0; i < sealed.length; i++) {
      byte[] changed = sealed.clone();
      changed[i] ^= 1;
      assertFails(secret, changed, CONTEXT);
      assertFails(secret, Arrays.copyOf(sealed, i), CONTEXT);
    }
    assertFails(secret, sealed, new byte[] {1, 3});
    assertFails(Secret.generate(), sealed, CONTEXT);
  }

  @Test
  void aWrappedKey_comesBack() {
    Secret child = Secret.generate();

    assertThat(secret.unwrap(secret.wrap(child, CONTEXT), CONTEXT).exposeSecret())
        .isEqualTo(child.exposeSecret());
  }

  @Test
  void closing_zeroesTheKeyAndEndsEveryUseButOfCopies() {
    byte[] raw = Primitives.random(Secret.KEY_BYTES);
    Secret key = Secret.of(raw);
    Secret copy = key.copy();
    byte[] sealed = key.seal(CONTEXT, CONTEXT);
    assertThat(key.mac(CONTEXT)).hasSize(32);

    key.close();

    assertThat(raw).containsOnly(0);
    assertThatIllegalStateException().isThrownBy(key::exposeSecret);
    assertThatIllegalStateException().isThrownBy(() -> key.mac(CONTEXT));
    assertThatIllegalStateException().isThrownBy(() -> key.seal(CONTEXT, CONTEXT));
    assertThatIllegalStateException().isThrownBy(() -> key.open(sealed, CONTEXT));
    assertThat(copy.open(sealed, CONTEXT)).isEqualTo(CONTEXT);
  }

  @Test
  void aKeyOfAnotherLength_isRefused() {
    assertThatThrownBy(() -> Secret.of(new byte[16])).isInstanceOf(IntegrityException.class);
  }

  private static void assertFails(Secret key, byte[] sealed, byte[] context) {
    assertThatThrownBy(() -> key.open(sealed, context)).isInstanceOf(IntegrityException.class);
  }
}
