package dev.lethe.core.note;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.core.IntegrityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CheckpointTest {
  private static final String ORIGIN = "example.com/log";
  private static final String ROOT = StrictBase64.encode(new byte[32]);

  private final LocalSigner signer = LocalSigner.generate(ORIGIN);
  private final List<VerifierKey> trusted = List.of(signer.verifierKey());
  private final Checkpoint checkpoint = new Checkpoint(ORIGIN, 42, new byte[32]);

  @Test
  void signedByTwoKeys_verifiesUnderEither() throws Exception {
    Signer p256 = P256Signer.generate(ORIGIN);
    String note = checkpoint.sign(List.of(signer, p256));

    assertThat(Checkpoint.verify(note, trusted)).isEqualTo(checkpoint);
    assertThat(Checkpoint.verify(note, VerifierKey.parseAll(p256.verifierKey().toString())))
        .isEqualTo(checkpoint);
  }

  @Test
  void anyCharacterChanged_fails() {
    String note = checkpoint.sign(List.of(signer));
    for (int i = 0; i < note.length(); i++) {
      char[] changed = note.toCharArray();
      changed[i] = (char) (changed[i] ^ 1);
      assertThatThrownBy(() -> Checkpoint.verify(new String(changed), trusted))
          .isInstanceOf(IntegrityException.class);
    }
  }

  @Test
  void badTrustedSignatureBesideAGoodOne_fails() {
    LocalSigner second = LocalSigner.generate(ORIGIN);
    String other = new Checkpoint(ORIGIN, 43, new byte[32]).sign(List.of(second));
    String note = checkpoint.sign(List.of(signer)) + other.substring(other.indexOf("\n\n") + 2);

    assertThat(Checkpoint.verify(note, trusted)).isEqualTo(checkpoint);
    assertThatThrownBy(
            () -> Checkpoint.verify(note, List.of(signer.verifierKey(), second.verifierKey())))
        .hasMessageContaining("is invalid");
  }

  @Test
  void signedByAStranger_fails() {
    String note = checkpoint.sign(List.of(LocalSigner.generate(ORIGIN)));
    assertThatThrownBy(() -> Checkpoint.verify(note, trusted))
        .hasMessageContaining("not signed by a trusted key");
  }

  @Test
  void trustedKeyOfAnotherLog_fails() {
    String note = Note.sign("example.com/other\n1\n" + ROOT + "\n", List.of(signer));
    assertThatThrownBy(() -> Checkpoint.verify(note, trusted)).hasMessageContaining("origin");
  }

  @ParameterizedTest
  @ValueSource(strings = {"-1", "01", "+1", "", "99999999999999999999"})
  void malformedSize_failsThoughSigned(String size) {
    String note = Note.sign(ORIGIN + "\n" + size + "\n" + ROOT + "\n", List.of(signer));
    assertThatThrownBy(() -> Checkpoint.verify(note, trusted))
        .hasMessageContaining("not a checkpoint");
  }

  @Test
  void extensionLine_isAccepted() {
    String note = Note.sign(ORIGIN + "\n42\n" + ROOT + "\nmore\n", List.of(signer));
    assertThat(Checkpoint.verify(note, trusted)).isEqualTo(checkpoint);
  }

  @Test
  void signerThatGivesABadSignature_isCaught() throws Exception {
    Signer mismatched =
        new P256Signer(
            ORIGIN,
            new KeyPair(
                P256Signer.generate(ORIGIN).pair().getPublic(),
                P256Signer.generate(ORIGIN).pair().getPrivate()));
    assertThatThrownBy(() -> checkpoint.sign(List.of(mismatched)))
        .hasMessageContaining("invalid signature");
  }

  @Test
  void keysAsText_comeBackTheSame() {
    assertThat(LocalSigner.parse(signer.exposeSecret() + "\n").verifierKey())
        .isEqualTo(signer.verifierKey());
    assertThat(VerifierKey.parseAll("\uFEFF" + signer.verifierKey() + "\r\n\r\n"))
        .isEqualTo(trusted);
  }

  @Test
  void privateKeyGivenAsPublic_isRefusedWithoutQuotingIt() {
    assertThatThrownBy(() -> VerifierKey.parse(signer.exposeSecret()))
        .hasMessage("this is a private key: give its public verifier key instead");
  }

  @Test
  void renamedOrUnsupportedKey_isRefused() throws Exception {
    assertThatThrownBy(() -> VerifierKey.parse("x" + signer.verifierKey()))
        .hasMessageContaining("id does not match");
    KeyPairGenerator p384 = KeyPairGenerator.getInstance("EC");
    p384.initialize(384);
    assertThatThrownBy(() -> VerifierKey.of(ORIGIN, p384.generateKeyPair().getPublic()))
        .hasMessageContaining("neither Ed25519 nor ECDSA P-256");
  }
}
