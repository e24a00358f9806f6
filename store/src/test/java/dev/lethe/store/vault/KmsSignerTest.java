package dev.lethe.store.vault;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.core.note.VerifierKey;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.services.kms.KmsClient;

class KmsSignerTest {
  private static final byte[] TEXT = "example.com/log\n1\nAAAA\n".getBytes(UTF_8);

  @AutoClose final FakeKms kms = new FakeKms();
  @AutoClose final KmsClient admin = kms.client();

  @ParameterizedTest
  @ValueSource(strings = {"ECC_NIST_EDWARDS25519", "ECC_NIST_P256"})
  void signatureVerifiesUnderThePublishedKeyEvenAfterTheAliasIsDeleted(String spec) {
    try (KmsSigner signer = signer(spec)) {
      admin.deleteAlias(request -> request.aliasName("alias/log"));
      VerifierKey published = VerifierKey.parse(signer.verifierKey().toString());

      assertThat(published.verifies(TEXT, signer.sign(TEXT))).isTrue();
    }
  }

  @Test
  void keyOnAnotherCurveIsRefusedByName() {
    assertThatThrownBy(() -> signer("ECC_NIST_P384")).hasMessageContaining("is ECC_NIST_P384");
  }

  @Test
  void longTextIsRefusedAndMissingRightsAreAnOutage() {
    try (KmsSigner signer = signer("ECC_NIST_EDWARDS25519")) {
      assertThatThrownBy(() -> signer.sign(new byte[4097])).hasMessageContaining("at most 4096");
      kms.fail("Sign", "AccessDeniedException");
      assertThatThrownBy(() -> signer.sign(TEXT)).isInstanceOf(VaultUnavailableException.class);
    }
  }

  private KmsSigner signer(String spec) {
    String id =
        admin
            .createKey(request -> request.keySpec(spec).keyUsage("SIGN_VERIFY"))
            .keyMetadata()
            .keyId();
    admin.createAlias(request -> request.aliasName("alias/log").targetKeyId(id));
    return new KmsSigner("example.com/log", "alias/log", FakeKms.REGION, kms.endpoint(), null);
  }
}
