package dev.lethe.store.vault;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.core.IntegrityException;
import dev.lethe.core.crypto.Secret;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.Signature;
import java.security.spec.ECGenParameterSpec;
import java.security.spec.MGF1ParameterSpec;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import javax.crypto.Cipher;
import javax.crypto.spec.OAEPParameterSpec;
import javax.crypto.spec.PSource;

/** The keys and aliases behind {@link FakeKms}, and the rules on their states. */
final class FakeKmsAccount {
  private static final String ARN = "arn:aws:kms:us-east-1:111122223333:key/";
  private static final int PAGE = 3;
  private static final Map<String, KeyPair> WRAPPING_KEYS = new HashMap<>();

  static final class Refusal extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Refusal(String code) {
      super(code);
    }
  }

  private static final class Key {
    final String id = UUID.randomUUID().toString();
    String description;
    String origin;
    String spec;
    String usage;
    String state;
    Instant created;
    Instant deletion;
    Secret material;
    KeyPair pair;
    int callsUntilVisible;
  }

  private final Map<String, Key> keys = new LinkedHashMap<>();
  private final Map<String, String> aliases = new TreeMap<>();
  private final Clock clock;

  /** Eventual consistency: how many calls a new key stays unknown for. */
  volatile int lagInCalls;

  /** Eventual consistency: whether the listings still leave out every key and alias. */
  volatile boolean listingsLag;

  FakeKmsAccount(Clock clock) {
    this.clock = clock;
  }

  Object answer(String operation, JsonNode request) throws GeneralSecurityException, IOException {
    keys.values().removeIf(key -> key.deletion != null && !clock.instant().isBefore(key.deletion));
    aliases.values().retainAll(keys.keySet());
    return switch (operation) {
      case "CreateKey" -> describe(create(request));
      case "DescribeKey" -> describe(find(request));
      case "ListKeys" ->
          page("Keys", keys.keySet().stream().map(id -> Map.of("KeyId", id)).toList(), request);
      case "ListAliases" ->
          page(
              "Aliases",
              aliases.keySet().stream()
                  .map(name -> Map.of("AliasName", name, "TargetKeyId", aliases.get(name)))
                  .toList(),
              request);
      case "Encrypt" ->
          Map.of(
              "CiphertextBlob",
              enabled(request)
                  .material
                  .seal(request.get("Plaintext").binaryValue(), context(request)));
      case "Decrypt" -> decrypt(enabled(request), request);
      case "GetParametersForImport" -> {
        Key key = external(notPendingDeletion(find(request)));
        key.pair = wrappingKey(request.get("WrappingKeySpec").asText());
        require(
            request.get("WrappingAlgorithm").asText().equals("RSAES_OAEP_SHA_256"),
            "ValidationException");
        yield Map.of(
            "PublicKey", key.pair.getPublic().getEncoded(), "ImportToken", key.id.getBytes(UTF_8));
      }
      case "GetPublicKey" -> {
        Key key = enabled(request);
        require(key.material == null, "UnsupportedOperationException");
        yield Map.of(
            "KeyId",
            ARN + key.id,
            "KeySpec",
            key.spec,
            "SigningAlgorithms",
            List.of(signingAlgorithm(key)),
            "KeyUsage",
            key.usage,
            "PublicKey",
            key.pair.getPublic().getEncoded());
      }
      case "Sign" -> sign(enabled(request), request);
      default -> {
        change(operation, request);
        yield Map.of();
      }
    };
  }

  private void change(String operation, JsonNode request)
      throws GeneralSecurityException, IOException {
    switch (operation) {
      case "CreateAlias" -> {
        Key key = notPendingDeletion(find(request.get("TargetKeyId").asText()));
        String name = request.get("AliasName").asText();
        require(name.matches("alias/[a-zA-Z0-9/_-]{1,250}"), "InvalidAliasNameException");
        require(aliases.putIfAbsent(name, key.id) == null, "AlreadyExistsException");
      }
      case "DeleteAlias" ->
          require(aliases.remove(request.get("AliasName").asText()) != null, "NotFoundException");
      case "UpdateKeyDescription" ->
          notPendingDeletion(find(request)).description = request.get("Description").asText();
      case "ScheduleKeyDeletion" -> {
        Key key = notPendingDeletion(find(request));
        int days = request.path("PendingWindowInDays").asInt(30);
        require(days >= 7 && days <= 30, "ValidationException");
        key.state = "PendingDeletion";
        key.deletion = clock.instant().plus(Duration.ofDays(days));
      }
      case "CancelKeyDeletion" -> {
        Key key = find(request);
        require(key.deletion != null, "KMSInvalidStateException");
        key.state = key.material == null ? "PendingImport" : "Disabled";
        key.deletion = null;
      }
      case "ImportKeyMaterial" ->
          importMaterial(external(notPendingDeletion(find(request))), request);
      case "DeleteImportedKeyMaterial" -> {
        Key key = external(find(request));
        key.material = null;
        key.state = key.deletion == null ? "PendingImport" : key.state;
      }
      default -> throw new Refusal("UnknownOperationException");
    }
  }

  private Key create(JsonNode request) throws GeneralSecurityException {
    Key key = new Key();
    key.description = request.path("Description").asText("");
    key.origin = request.path("Origin").asText("AWS_KMS");
    key.spec = request.path("KeySpec").asText("SYMMETRIC_DEFAULT");
    key.usage = request.path("KeyUsage").asText("ENCRYPT_DECRYPT");
    key.state = key.origin.equals("EXTERNAL") ? "PendingImport" : "Enabled";
    key.created = clock.instant();
    key.callsUntilVisible = lagInCalls;
    if (key.spec.equals("ECC_NIST_EDWARDS25519")) {
      key.pair = KeyPairGenerator.getInstance("Ed25519").generateKeyPair();
    } else if (key.spec.startsWith("ECC_NIST_P")) {
      KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
      generator.initialize(new ECGenParameterSpec(key.spec.replace("ECC_NIST_P", "secp") + "r1"));
      key.pair = generator.generateKeyPair();
    } else if (key.state.equals("Enabled")) {
      key.material = Secret.generate();
    }
    keys.put(key.id, key);
    return key;
  }

  private static Object describe(Key key) {
    Map<String, Object> metadata =
        new HashMap<>(
            Map.of(
                "KeyId",
                key.id,
                "Arn",
                ARN + key.id,
                "Description",
                key.description,
                "Origin",
                key.origin,
                "KeyState",
                key.state,
                "CreationDate",
                key.created.getEpochSecond()));
    if (key.deletion != null) {
      metadata.put("DeletionDate", key.deletion.getEpochSecond());
    }
    return Map.of("KeyMetadata", metadata);
  }

  private Object page(String field, List<?> all, JsonNode request) {
    int size = listingsLag ? 0 : all.size();
    int from = Math.min(request.path("Marker").asInt(0), size);
    int to = Math.min(from + PAGE, size);
    return to < size
        ? Map.of(
            field, all.subList(from, to), "Truncated", true, "NextMarker", Integer.toString(to))
        : Map.of(field, all.subList(from, to), "Truncated", false);
  }

  private static Object decrypt(Key key, JsonNode request) throws IOException {
    try {
      return Map.of(
          "Plaintext",
          key.material.open(request.get("CiphertextBlob").binaryValue(), context(request)));
    } catch (IntegrityException e) {
      throw new Refusal("InvalidCiphertextException");
    }
  }

  private static void importMaterial(Key key, JsonNode request)
      throws GeneralSecurityException, IOException {
    require(
        new String(request.get("ImportToken").binaryValue(), UTF_8).equals(key.id),
        "InvalidImportTokenException");
    require(
        request.has("ValidTo")
            != request.path("ExpirationModel").asText().equals("KEY_MATERIAL_DOES_NOT_EXPIRE"),
        "ValidationException");
    Cipher rsa = Cipher.getInstance("RSA/ECB/OAEPPadding");
    rsa.init(
        Cipher.DECRYPT_MODE,
        key.pair.getPrivate(),
        new OAEPParameterSpec(
            "SHA-256", "MGF1", MGF1ParameterSpec.SHA256, PSource.PSpecified.DEFAULT));
    key.material = Secret.of(rsa.doFinal(request.get("EncryptedKeyMaterial").binaryValue()));
    key.state = "Enabled";
  }

  private static Object sign(Key key, JsonNode request)
      throws GeneralSecurityException, IOException {
    boolean edwards = key.spec.equals("ECC_NIST_EDWARDS25519");
    byte[] message = request.get("Message").binaryValue();
    require(
        request.get("SigningAlgorithm").asText().equals(signingAlgorithm(key)),
        "InvalidKeyUsageException");
    require(
        request.path("MessageType").asText("RAW").equals("RAW") && message.length <= 4096,
        "ValidationException");
    Signature signature = Signature.getInstance(edwards ? "Ed25519" : "SHA256withECDSA");
    signature.initSign(key.pair.getPrivate());
    signature.update(message);
    return Map.of("Signature", signature.sign());
  }

  private static String signingAlgorithm(Key key) {
    return key.spec
        .replace("ECC_NIST_EDWARDS25519", "ED25519_SHA_512")
        .replace("ECC_NIST_P", "ECDSA_SHA_");
  }

  /** Shared between imports, since making an RSA key takes seconds. */
  private static synchronized KeyPair wrappingKey(String spec) throws GeneralSecurityException {
    if (!WRAPPING_KEYS.containsKey(spec)) {
      KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
      generator.initialize(Integer.parseInt(spec.replace("RSA_", "")));
      WRAPPING_KEYS.put(spec, generator.generateKeyPair());
    }
    return WRAPPING_KEYS.get(spec);
  }

  private static byte[] context(JsonNode request) {
    Map<String, String> sorted = new TreeMap<>();
    request
        .path("EncryptionContext")
        .forEachEntry((name, value) -> sorted.put(name, value.asText()));
    return sorted.toString().getBytes(UTF_8);
  }

  private Key find(JsonNode request) {
    return find(request.get("KeyId").asText());
  }

  private Key find(String name) {
    Key key = keys.get(aliases.getOrDefault(name, name.replace(ARN, "")));
    require(key != null && key.callsUntilVisible-- <= 0, "NotFoundException");
    return key;
  }

  private Key enabled(JsonNode request) {
    Key key = find(request);
    require(!key.state.equals("Disabled"), "DisabledException");
    // AWS allows either error for a key pending deletion, so one operation gives the rarer one.
    require(key.deletion == null || !request.has("CiphertextBlob"), "DisabledException");
    require(key.state.equals("Enabled"), "KMSInvalidStateException");
    return key;
  }

  private static Key notPendingDeletion(Key key) {
    require(key.deletion == null, "KMSInvalidStateException");
    return key;
  }

  private static Key external(Key key) {
    require(key.origin.equals("EXTERNAL"), "UnsupportedOperationException");
    return key;
  }

  private static void require(boolean condition, String errorCode) {
    if (!condition) {
      throw new Refusal(errorCode);
    }
  }
}
