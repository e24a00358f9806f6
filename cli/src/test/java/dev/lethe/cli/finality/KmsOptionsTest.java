package dev.lethe.cli.finality;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.cli.rig.Rig;
import dev.lethe.core.certificate.Certificate;
import dev.lethe.core.certificate.Verifier;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Memory;
import dev.lethe.core.note.Signer;
import dev.lethe.core.note.VerifierKey;
import dev.lethe.jobs.ConfiguredBackends;
import dev.lethe.store.Backends;
import dev.lethe.store.finality.Erasures;
import dev.lethe.store.vault.FakeKms;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.kms.KmsClient;

class KmsOptionsTest {
  @AutoClose final FakeKms kms = new FakeKms();
  @AutoClose final Rig rig = new Rig();

  @BeforeEach
  void pointAtKms() {
    rig.set("lethe.aws.region", FakeKms.REGION)
        .set("lethe.aws.kms-endpoint", kms.endpoint().toString());
  }

  @Test
  void jobWithRootsAndBothSigningKeysInKmsCertifiesFinalOnlyAfterTheWaitingPeriod()
      throws IOException {
    List<String> ids =
        Stream.of("ECC_NIST_EDWARDS25519", "ECC_NIST_P256").map(this::createKey).toList();
    rig.set("lethe.vault.type", "kms")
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

  @Test
  void withoutAFileOfVerifierKeysKmsIsAskedForThemOnlyOnce() {
    rig.set("lethe.log.signing-keys", "kms:" + createKey("ECC_NIST_P256"));
    Map<String, String> options = new HashMap<>(rig.options());
    options.remove("lethe.log.verifier-keys");
    Backends backends = new ConfiguredBackends(options);
    List<VerifierKey> first = backends.verifierKeys();

    kms.fail("*", "AccessDeniedException");

    assertThat(backends.verifierKeys()).hasSize(1).isEqualTo(first);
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
