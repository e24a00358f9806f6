package dev.lethe.store.vault;

import dev.lethe.core.crypto.Secret;
import java.io.Serializable;
import java.net.URI;
import java.time.Clock;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.core.SdkBytes;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.services.kms.KmsClient;
import software.amazon.awssdk.services.kms.model.DisabledException;
import software.amazon.awssdk.services.kms.model.IncorrectKeyException;
import software.amazon.awssdk.services.kms.model.InvalidCiphertextException;
import software.amazon.awssdk.services.kms.model.KeyState;
import software.amazon.awssdk.services.kms.model.KmsInvalidStateException;
import software.amazon.awssdk.services.kms.model.NotFoundException;
import software.amazon.awssdk.services.kms.model.OriginType;

/**
 * Roots as symmetric keys in AWS KMS.
 *
 * <p>A generated root is gone when KMS no longer has it, after its waiting period. An imported one
 * is gone five minutes after its material was deleted. Wrapping and unwrapping cost one call each
 * once the root's key has been found.
 */
public final class KmsVault implements Vault {
  /** The name of both the tag and the encryption context entry, for use in IAM conditions. */
  static final String DEPLOYMENT = "lethe-deployment";

  /**
   * Where the keys are and how they die.
   *
   * @param deployment sets this deployment's keys apart from others in the account and region
   * @param region null for the SDK's default
   * @param endpoint null for the region's own
   * @param waitingDays how long KMS waits before it deletes a key
   * @param importMaterial whether new roots get imported material, which can be deleted at once
   */
  public record Settings(
      String deployment,
      @Nullable String region,
      @Nullable URI endpoint,
      int waitingDays,
      boolean importMaterial)
      implements Serializable {
    public static final int DEFAULT_WAITING_DAYS = 7;

    public Settings {
      if (!Roots.isName(deployment)) {
        throw new IllegalArgumentException(
            "the KMS deployment name must be 1 to 64 of a-z, 0-9 and '-'");
      }
      if (waitingDays < 7 || waitingDays > 30) {
        throw new IllegalArgumentException(
            "KMS waits 7 to 30 days before a deletion, not " + waitingDays);
      }
    }
  }

  private final LongAdder calls = new LongAdder();
  private final Settings settings;
  private final Clock clock;
  private final KmsClient kms;
  private final KmsClient destroyer;
  private final KmsInventory inventory;

  /** With a {@code destroyerRole}, the calls that destroy a root are made as that role. */
  public KmsVault(Settings settings, Clock clock, @Nullable AwsRole destroyerRole) {
    this.settings = settings;
    this.clock = clock;
    this.kms = KmsClients.connect(settings.region(), settings.endpoint(), null, calls);
    this.destroyer =
        KmsClients.connect(settings.region(), settings.endpoint(), destroyerRole, calls);
    this.inventory = new KmsInventory(kms, settings.deployment(), clock);
  }

  @Override
  public void create(String root) {
    Roots.checked(root);
    try {
      List<KmsKey> keys = only(root, inventory.search());
      if (keys.stream().anyMatch(key -> !key.isLive(clock.instant()))) {
        throw new RootGoneException(root);
      }
      // A key that still awaits its material is what a crash in an earlier attempt left.
      if (keys.stream().allMatch(key -> key.is(KeyState.PENDING_IMPORT))) {
        new KmsKeyMaker(kms, inventory, settings).make(root);
      }
    } catch (SdkException e) {
      throw KmsClients.unavailable("create root '" + root + "'", e);
    }
  }

  @Override
  public byte[] wrap(String root, Secret key) {
    byte[] raw = key.exposeSecret();
    try {
      return using(
          root,
          any -> true,
          id -> {
            SdkBytes ciphertext =
                kms.encrypt(
                        request ->
                            request
                                .keyId(id)
                                .plaintext(SdkBytes.fromByteArrayUnsafe(raw))
                                .encryptionContext(context(root)))
                    .ciphertextBlob();
            return new WrappedKey(id, ciphertext.asByteArray()).encode();
          });
    } finally {
      Arrays.fill(raw, (byte) 0);
    }
  }

  @Override
  public Secret unwrap(String root, byte[] stored) {
    WrappedKey wrapped = WrappedKey.decode(stored);
    SdkBytes ciphertext = SdkBytes.fromByteArray(wrapped.ciphertext());
    // The stored id only chooses among the root's own keys, so forged bytes cannot bring their own.
    return using(
        root,
        key -> key.id().equals(wrapped.keyId()),
        id ->
            Secret.of(
                kms.decrypt(
                        request ->
                            request
                                .keyId(id)
                                .ciphertextBlob(ciphertext)
                                .encryptionContext(context(root)))
                    .plaintext()
                    .asByteArrayUnsafe()));
  }

  @Override
  public void destroy(String root) {
    Roots.destroyable(root);
    try {
      only(root, deployment()).forEach(this::destroy);
    } catch (SdkException e) {
      throw KmsClients.unavailable("destroy root '" + root + "'", e);
    }
  }

  private void destroy(KmsKey key) {
    if (key.is(KeyState.PENDING_DELETION)) {
      return;
    }
    try {
      if (key.metadata().origin() == OriginType.EXTERNAL && key.isLive(clock.instant())) {
        destroyer.deleteImportedKeyMaterial(request -> request.keyId(key.id()));
        String emptied = KmsKey.emptied(inventory.description(key.root()), clock.instant());
        destroyer.updateKeyDescription(request -> request.keyId(key.id()).description(emptied));
      }
      destroyer.scheduleKeyDeletion(
          request -> request.keyId(key.id()).pendingWindowInDays(settings.waitingDays()));
      inventory.reread(key);
    } catch (KmsInvalidStateException e) {
      // Another process, or this request's own retry, may have scheduled it first.
      if (!inventory.reread(key).is(KeyState.PENDING_DELETION)) {
        throw e;
      }
    }
  }

  @Override
  public RootState state(String root) {
    return stateOf(only(Roots.checked(root), deployment()));
  }

  @Override
  public List<String> roots() {
    return Roots.listing(
        deployment().stream()
            .filter(key -> !(key.state(clock.instant()) instanceof RootState.Gone))
            .map(KmsKey::root));
  }

  @Override
  public long calls() {
    return calls.sum();
  }

  @Override
  public void close() {
    kms.close();
    destroyer.close();
  }

  /** Makes a call with one of the root's keys, and works out what a refusal means. */
  private <T> T using(String root, Predicate<KmsKey> suits, Function<String, T> call) {
    List<KmsKey> keys = inventory.known(Roots.checked(root));
    if (keys.stream().filter(suits).noneMatch(key -> key.is(KeyState.ENABLED))) {
      keys = liveKeys(root);
    }
    KmsKey key =
        keys.stream()
            .filter(suits)
            .max(Comparator.comparing(candidate -> candidate.is(KeyState.ENABLED)))
            .orElseThrow(() -> WrappedKey.notUnder(root));
    try {
      return call.apply(key.id());
    } catch (InvalidCiphertextException | IncorrectKeyException e) {
      throw WrappedKey.notUnder(root);
    } catch (SdkException e) {
      // AWS documents all three for a key that is deleted or pending deletion.
      if (e instanceof NotFoundException
          || e instanceof DisabledException
          || e instanceof KmsInvalidStateException) {
        liveKeys(root);
      }
      throw KmsClients.unavailable("use root '" + root + "'", e);
    }
  }

  /** Returns the root's keys afresh, or throws if it is dying or gone. */
  private List<KmsKey> liveKeys(String root) {
    List<KmsKey> keys = only(root, deployment());
    if (!(stateOf(keys) instanceof RootState.Live)) {
      throw new RootGoneException(root);
    }
    return keys;
  }

  /** A root is as alive as the liveliest of its keys. */
  private RootState stateOf(List<KmsKey> keys) {
    Instant due = null;
    for (KmsKey key : keys) {
      RootState state = key.state(clock.instant());
      if (state instanceof RootState.Live) {
        return state;
      }
      if (state instanceof RootState.Dying dying && (due == null || dying.due().isAfter(due))) {
        due = dying.due();
      }
    }
    return due == null ? new RootState.Gone() : new RootState.Dying(due);
  }

  /** Returns all this deployment's keys, having made sure that this is where it keeps them. */
  private List<KmsKey> deployment() {
    List<KmsKey> keys = KmsClients.orUnavailable("list keys", inventory::search);
    if (only(PEPPER, keys).isEmpty()) {
      throw new VaultUnavailableException(
          "AWS KMS has no key "
              + inventory.description(PEPPER)
              + ": check the account, the region and the deployment name");
    }
    return keys;
  }

  private static List<KmsKey> only(String root, List<KmsKey> keys) {
    return keys.stream().filter(key -> key.root().equals(root)).toList();
  }

  private Map<String, String> context(String root) {
    return Map.of(DEPLOYMENT, settings.deployment(), "lethe-root", root);
  }
}
