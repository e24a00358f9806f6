package dev.lethe.store.vault;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.LetheException;
import dev.lethe.core.note.Signer;
import dev.lethe.core.note.VerifierKey;
import java.net.URI;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.spec.X509EncodedKeySpec;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.services.kms.KmsClient;
import software.amazon.awssdk.services.kms.model.GetPublicKeyResponse;
import software.amazon.awssdk.services.kms.model.KeySpec;
import software.amazon.awssdk.services.kms.model.MessageType;
import software.amazon.awssdk.services.kms.model.SigningAlgorithmSpec;

/** Signs notes with an Ed25519 or P-256 key that never leaves AWS KMS. */
public final class KmsSigner implements Signer, AutoCloseable {
  private static final int MAX_TEXT_BYTES = 4096;

  private final KmsClient kms;
  private final String keyArn;
  private final SigningAlgorithmSpec algorithm;
  private final VerifierKey verifierKey;

  /**
   * Fetches the public key.
   *
   * @param name the key's name in notes
   * @param keyId an id, ARN or alias. An alias is resolved once, so moving it changes nothing here
   * @param region null for the SDK's default
   * @param endpoint null for the region's own
   * @param role the role that signs. The public key is read without it
   */
  public KmsSigner(
      String name,
      String keyId,
      @Nullable String region,
      @Nullable URI endpoint,
      @Nullable AwsRole role) {
    try (KmsClient client = KmsClients.connect(region, endpoint, null)) {
      GetPublicKeyResponse key =
          KmsClients.orUnavailable(
              "read signing key " + keyId,
              () -> client.getPublicKey(request -> request.keyId(keyId)));
      keyArn = key.keyId();
      algorithm = algorithmOf(key);
      verifierKey =
          VerifierKey.of(
              name,
              KeyFactory.getInstance(
                      algorithm == SigningAlgorithmSpec.ECDSA_SHA_256 ? "EC" : "Ed25519")
                  .generatePublic(new X509EncodedKeySpec(key.publicKey().asByteArray())));
    } catch (GeneralSecurityException e) {
      throw new IntegrityException("AWS KMS gave an unreadable public key for " + keyId, e);
    }
    kms = KmsClients.connect(region, endpoint, role);
  }

  private static SigningAlgorithmSpec algorithmOf(GetPublicKeyResponse key) {
    if (key.signingAlgorithms().contains(SigningAlgorithmSpec.ED25519_SHA_512)) {
      return SigningAlgorithmSpec.ED25519_SHA_512;
    }
    if (key.signingAlgorithms().contains(SigningAlgorithmSpec.ECDSA_SHA_256)
        && key.keySpec() != KeySpec.ECC_SECG_P256_K1) {
      return SigningAlgorithmSpec.ECDSA_SHA_256;
    }
    throw new LetheException(
        "a signing key must be ECC_NIST_EDWARDS25519 or ECC_NIST_P256 for SIGN_VERIFY, but %s is %s for %s"
            .formatted(key.keyId(), key.keySpecAsString(), key.keyUsageAsString()));
  }

  @Override
  public VerifierKey verifierKey() {
    return verifierKey;
  }

  @Override
  public byte[] sign(byte[] text) {
    if (text.length > MAX_TEXT_BYTES) {
      throw new IllegalArgumentException(
          "AWS KMS signs at most " + MAX_TEXT_BYTES + " bytes, not " + text.length);
    }
    byte[] signature =
        KmsClients.orUnavailable(
                "sign with " + keyArn,
                () ->
                    kms.sign(
                        request ->
                            request
                                .keyId(keyArn)
                                .signingAlgorithm(algorithm)
                                .messageType(MessageType.RAW)
                                .message(SdkBytes.fromByteArray(text))))
            .signature()
            .asByteArray();
    // What is signed goes to write-once storage, where a bad signature could not be taken back.
    if (!verifierKey.verifies(text, signature)) {
      throw new IntegrityException(
          "AWS KMS gave a signature that " + verifierKey.label() + " does not verify");
    }
    return signature;
  }

  @Override
  public void close() {
    kms.close();
  }
}
