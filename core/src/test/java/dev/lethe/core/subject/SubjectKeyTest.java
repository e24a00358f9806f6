package dev.lethe.core.subject;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.crypto.Secret;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class SubjectKeyTest {
  private static final Owner OWNER = new Owner(new Ref(1, 2, 3, 4), 5);
  private static final byte[] PLAINTEXT = {1, 2, 3};

  private final Secret secret = Secret.generate();
  private final SubjectKey key = new SubjectKey(OWNER, 6, secret.copy());
  private final UUID digest = key.digest("m");
  private final MemoryRow row = key.encrypt(digest, 7, 8, 9, 10, PLAINTEXT);

  @Test
  void aRow_opensOnlyInItsOwnPlaceAndWithItsOwnDate() {
    byte[] ciphertext = row.ciphertext();

    assertThat(key.decrypt(new MemoryRow(6, digest, 7, 8, 9, 10, ciphertext))).isEqualTo(PLAINTEXT);
    assertFails(key, new MemoryRow(6, key.digest("other"), 7, 8, 9, 10, ciphertext));
    assertFails(key, new MemoryRow(6, digest, 0, 8, 9, 10, ciphertext));
    assertFails(key, new MemoryRow(6, digest, 7, 0, 9, 10, ciphertext));
    assertFails(key, new MemoryRow(6, digest, 7, 8, 0, 10, ciphertext));
    assertFails(key, new MemoryRow(6, digest, 7, 8, 9, 11, ciphertext));
  }

  @Test
  void theSameSecretUnderAnotherOwnerGenerationOrLeaf_opensNothing() {
    assertThat(new SubjectKey(OWNER, 6, secret.copy()).decrypt(row)).isEqualTo(PLAINTEXT);
    assertFails(new SubjectKey(new Owner(Ref.NOBODY, 5), 6, secret.copy()), row);
    assertFails(new SubjectKey(new Owner(OWNER.ref(), 0), 6, secret.copy()), row);
    assertFails(new SubjectKey(OWNER, 0, secret.copy()), row);
  }

  @Test
  void digestsAndThePseudonym_cannotBeMadeWithoutTheKey() {
    SubjectKey same = new SubjectKey(OWNER, 6, secret.copy());
    SubjectKey other = new SubjectKey(OWNER, 6, Secret.generate());

    assertThat(digest).isEqualTo(same.digest("m")).isNotEqualTo(other.digest("m"));
    assertThat(key.pseudonym()).isEqualTo(same.pseudonym()).isNotEqualTo(other.pseudonym());
    assertThat(key.digest(null)).isNotEqualTo(key.digest(null));
  }

  private static void assertFails(SubjectKey key, MemoryRow row) {
    assertThatThrownBy(() -> key.decrypt(row)).isInstanceOf(IntegrityException.class);
  }
}
