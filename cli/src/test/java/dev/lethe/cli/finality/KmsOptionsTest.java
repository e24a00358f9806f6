package dev.lethe.cli.finality;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.cli.rig.Rig;
import dev.lethe.core.certificate.Certificate;
import dev.lethe.core.certificate.Verifier;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Memory;
import dev.lethe.core.note.Signer;
import dev.lethe.core.note.VerifierKey;
import dev.lethe.store.finality.Erasures;
import dev.lethe.store.vault.FakeKms;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.kms.KmsClient;

class KmsOptionsTest {
  @AutoClose final FakeKms kms = new FakeKms();
  @AutoClose final Rig rig = new Rig();

  @Test
  void jobWithRootsAndBothSigningKeysInKmsCertifiesFinalOnlyAfterTheWaitingPeriod()
      throws IOException {
    List<String> ids =
        Stream.of("ECC_NIST_EDWARDS25519", "ECC_NIST_P256").map(this::createKey).toList();
    rig.set("lethe.aws.region", FakeKms.REGION)
        .set("lethe.aws.kms-endpoint", kms.endpoint().toString())
        .set("lethe.vault.type", "kms")
        .set("lethe.log.signing-keys", "['kms:%s', 'kms:%s']".formatted(ids.get(0), ids.get(1)));
    List<VerifierKey> keys = rig.backends().signers().stream().map(Signer::verifierKey).toList();
    Files.write(rig.folder().verifierKeys(), keys.stream().map(VerifierKey::toString).toList());
    rig.prepare().start(1);

    long index =
        rig.sendInOrder(Command.write("alice", Memory.ofText("text")), Command.erase("alice"))
            .get(1)
            .certificate();
    rig.await(
        "the deletion",
        () -> new Erasures(rig.store()).status(index).blockedBy().contains("due at"));
    assertThat(Verifier.verify(certificate(index), keys, "alice").stage()).isEqualTo("anchored");

    kms.advance(Duration.ofDays(7));
    rig.awaitFinal(index);
    assertThat(keys)
        .hasSize(2)
        .allSatisfy(
            key ->
                assertThat(Verifier.verify(certificate(index), List.of(key), "alice").stage())
                    .isEqualTo("final"));
  }

  private Certificate certificate(long index) {
    Erasures erasures = new Erasures(rig.store());
    return erasures.certificate(erasures.status(index));
  }

  private String createKey(String spec) {
    try (KmsClient admin = kms.client()) {
      return admin
          .createKey(request -> request.keySpec(spec).keyUsage("SIGN_VERIFY"))
          .keyMetadata()
          .keyId();
    }
  }
}
