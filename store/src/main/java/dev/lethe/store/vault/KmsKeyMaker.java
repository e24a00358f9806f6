package dev.lethe.store.vault;

import dev.lethe.core.crypto.Primitives;
import dev.lethe.core.crypto.Secret;
import dev.lethe.store.Pause;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.spec.MGF1ParameterSpec;
import java.security.spec.X509EncodedKeySpec;
import java.time.Duration;
import java.util.Arrays;
import java.util.function.Supplier;
import javax.crypto.Cipher;
import javax.crypto.spec.OAEPParameterSpec;
import javax.crypto.spec.PSource;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.services.kms.KmsClient;
import software.amazon.awssdk.services.kms.model.AlgorithmSpec;
import software.amazon.awssdk.services.kms.model.AlreadyExistsException;
import software.amazon.awssdk.services.kms.model.ExpirationModelType;
import software.amazon.awssdk.services.kms.model.GetParametersForImportResponse;
import software.amazon.awssdk.services.kms.model.KeyMetadata;
import software.amazon.awssdk.services.kms.model.KmsInvalidStateException;
import software.amazon.awssdk.services.kms.model.NotFoundException;
import software.amazon.awssdk.services.kms.model.OriginType;
import software.amazon.awssdk.services.kms.model.Tag;
import software.amazon.awssdk.services.kms.model.WrappingKeySpec;

/** Makes a root's key in KMS. A crash after any step leaves a key that the inventory finds. */
final class KmsKeyMaker {
  private static final long LONGEST_PAUSE_MS = 6400;

  private final KmsClient kms;
  private final KmsInventory inventory;
  private final KmsVault.Settings settings;

  KmsKeyMaker(KmsClient kms, KmsInventory inventory, KmsVault.Settings settings) {
    this.kms = kms;
    this.inventory = inventory;
    this.settings = settings;
  }

  void make(String root) {
    // The pepper is never destroyed, so importing it would only make it less durable.
    boolean imported = settings.importMaterial() && !root.equals(Vault.PEPPER);
    KeyMetadata created =
        kms.createKey(
                request ->
                    request
                        .description(inventory.description(root))
                        .origin(imported ? OriginType.EXTERNAL : OriginType.AWS_KMS)
                        .tags(
                            Tag.builder()
                                .tagKey(KmsVault.DEPLOYMENT)
                                .tagValue(settings.deployment())
                                .build()))
            .keyMetadata();
    KmsKey key = inventory.remember(root, created);
    if (imported) {
      importMaterial(key.id());
    }
    try {
      oncePropagated(
          () ->
              kms.createAlias(
                  request -> request.aliasName(inventory.alias(root)).targetKeyId(key.id())));
    } catch (AlreadyExistsException lostARace) {
      // This key may already be in use, so it stays. Its description makes it part of the root.
    }
    oncePropagated(() -> inventory.reread(key));
  }

  private void importMaterial(String id) {
    GetParametersForImportResponse parameters =
        oncePropagated(
            () ->
                kms.getParametersForImport(
                    request ->
                        request
                            .keyId(id)
                            .wrappingAlgorithm(AlgorithmSpec.RSAES_OAEP_SHA_256)
                            .wrappingKeySpec(WrappingKeySpec.RSA_4096)));
    SdkBytes material = freshMaterialFor(parameters.publicKey());
    oncePropagated(
        () ->
            kms.importKeyMaterial(
                request ->
                    request
                        .keyId(id)
                        .importToken(parameters.importToken())
                        .encryptedKeyMaterial(material)
                        .expirationModel(ExpirationModelType.KEY_MATERIAL_DOES_NOT_EXPIRE)));
  }

  private static SdkBytes freshMaterialFor(SdkBytes publicKey) {
    byte[] material = Primitives.random(Secret.KEY_BYTES);
    try {
      // Spelt out because the JDK's "OAEPWithSHA-256" masks with SHA-1, which KMS refuses.
      Cipher rsa = Cipher.getInstance("RSA/ECB/OAEPPadding");
      rsa.init(
          Cipher.ENCRYPT_MODE,
          KeyFactory.getInstance("RSA")
              .generatePublic(new X509EncodedKeySpec(publicKey.asByteArray())),
          new OAEPParameterSpec(
              "SHA-256", "MGF1", MGF1ParameterSpec.SHA256, PSource.PSpecified.DEFAULT));
      return SdkBytes.fromByteArray(rsa.doFinal(material));
    } catch (GeneralSecurityException e) {
      throw new VaultUnavailableException("AWS KMS gave an unusable wrapping key", e);
    } finally {
      Arrays.fill(material, (byte) 0);
    }
  }

  /** KMS may deny for a while that a new key exists, and the SDK does not retry that. */
  private static <T> T oncePropagated(Supplier<T> call) {
    for (long pauseMs = 50; ; pauseMs *= 2) {
      try {
        return call.get();
      } catch (NotFoundException | KmsInvalidStateException e) {
        if (pauseMs > LONGEST_PAUSE_MS) {
          throw e;
        }
      }
      Pause.sleep(Duration.ofMillis(pauseMs));
    }
  }
}
