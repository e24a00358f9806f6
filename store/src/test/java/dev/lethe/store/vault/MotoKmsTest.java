package dev.lethe.store.vault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.atomic.LongAdder;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.kms.KmsClient;

/** A second opinion on the KMS protocol. Moto never deletes a key and cannot import one. */
@Tag("outside")
class MotoKmsTest extends VaultContract {
  private static Process moto;
  private static URI endpoint;

  private final String deployment = UUID.randomUUID().toString();

  @BeforeAll
  static void startMoto() throws IOException {
    int port;
    try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      port = free.getLocalPort();
    }
    try {
      moto =
          new ProcessBuilder("moto_server", "-H", "127.0.0.1", "-p", Integer.toString(port))
              .redirectErrorStream(true)
              .redirectOutput(ProcessBuilder.Redirect.DISCARD)
              .start();
    } catch (IOException e) {
      throw new AssertionError("this suite needs moto_server (moto 5.1.22) on PATH", e);
    }
    endpoint = URI.create("http://127.0.0.1:" + port);
    await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .untilAsserted(() -> new Socket(InetAddress.getLoopbackAddress(), port).close());
  }

  @AfterAll
  static void stopMoto() {
    if (moto != null) {
      moto.destroyForcibly().onExit().join();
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
    try (KmsClient admin = KmsClients.connect("us-east-1", endpoint, null, new LongAdder())) {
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
