package dev.lethe.store.vault;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.embedded.Loopback;
import dev.lethe.store.drill.Programs;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Path;
import java.time.Clock;
import java.util.UUID;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import software.amazon.awssdk.services.kms.KmsClient;

/** A second opinion on the KMS protocol. Moto never deletes a key and cannot import one. */
@Tag("outside")
class MotoKmsTest extends VaultContract {
  private static Process moto;
  private static URI endpoint;

  private final String deployment = UUID.randomUUID().toString();

  @BeforeAll
  static void startMoto(@TempDir Path folder) throws IOException {
    int port = Loopback.freePort(0);
    endpoint = URI.create("http://127.0.0.1:" + port);
    moto =
        Programs.serve(
            new ProcessBuilder("moto_server", "-H", "127.0.0.1", "-p", Integer.toString(port)),
            folder.resolve("moto.log"),
            () -> new Socket(InetAddress.getLoopbackAddress(), port).close());
  }

  @AfterAll
  static void stopMoto() {
    if (moto != null) {
      Programs.kill(moto);
    }
  }

  @Override
  Vault connect() {
    return vaultIn("us-east-1");
  }

  @Override
  Vault connectToTheWrongPlace() {
    return vaultIn("eu-west-1");
  }

  private Vault vaultIn(String region) {
    return new KmsVault(
        new KmsVault.Settings(deployment, region, endpoint, 7, false), Clock.systemUTC(), null);
  }

  @Test
  void p256SignatureVerifies() {
    try (KmsClient admin = KmsClients.connect("us-east-1", endpoint, null)) {
      String id =
          admin
              .createKey(request -> request.keySpec("ECC_NIST_P256").keyUsage("SIGN_VERIFY"))
              .keyMetadata()
              .keyId();
      try (KmsSigner signer = new KmsSigner("example.com/log", id, "us-east-1", endpoint, null)) {
        byte[] text = {1, 2, 3};
        assertThat(signer.verifierKey().verifies(text, signer.sign(text))).isTrue();
      }
    }
  }
}
