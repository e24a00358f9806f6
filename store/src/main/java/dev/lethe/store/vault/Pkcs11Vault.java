package dev.lethe.store.vault;

import dev.lethe.core.crypto.Primitives;
import dev.lethe.core.crypto.Secret;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.KeyStore;
import java.security.KeyStoreException;
import java.security.Provider;
import java.security.ProviderException;
import java.security.Security;
import java.util.Arrays;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;
import javax.crypto.Cipher;
import javax.crypto.KeyGenerator;
import javax.crypto.spec.GCMParameterSpec;

/**
 * Roots as non-extractable AES-256 keys on a PKCS#11 token, which serves one deployment.
 *
 * <p>A key's label is {@code lethe/<root>/<random id>}: the JDK replaces a key whose label is
 * taken, and refuses a token where two share one. The token is listed afresh for every call, so
 * keys that other processes make or destroy are seen at once.
 */
public final class Pkcs11Vault implements Vault {
  private static final String PREFIX = "lethe/";

  // The JDK cannot close a provider, and each one keeps sessions and a thread.
  private static final Map<String, Provider> PROVIDERS = new ConcurrentHashMap<>();

  /**
   * Which token to use.
   *
   * @param library the vendor's PKCS#11 module
   * @param slot the slot's id, not its position in the list
   * @param pin the user PIN
   */
  public record Settings(Path library, long slot, String pin) {
    public Settings {
      // The JDK's configuration syntax gives these characters a meaning.
      if (!library.isAbsolute() || !library.toString().matches("[^\"$\\\\\\n]+")) {
        throw new IllegalArgumentException(
            "the PKCS#11 library needs an absolute path without quotes, '$' or '\\'");
      }
      if (slot < 0 || slot > Integer.MAX_VALUE) {
        throw new IllegalArgumentException(
            "the PKCS#11 slot must be from 0 to " + Integer.MAX_VALUE);
      }
    }

    @Override
    public String toString() {
      return "slot " + slot + " of " + library;
    }
  }

  private final LongAdder calls = new LongAdder();
  private final Settings settings;
  private final Provider provider;

  /** Loads the library and logs in. */
  public Pkcs11Vault(Settings settings) {
    this.settings = settings;
    String config =
        """
        --name = Lethe
        library = "%s"
        slot = %d
        attributes(generate, CKO_SECRET_KEY, CKK_AES) = {
          CKA_SENSITIVE = true
          CKA_EXTRACTABLE = false
          CKA_ENCRYPT = true
          CKA_DECRYPT = true
        }
        """
            .formatted(settings.library(), settings.slot());
    try {
      provider = PROVIDERS.computeIfAbsent(config, Security.getProvider("SunPKCS11")::configure);
    } catch (ProviderException | IllegalArgumentException e) {
      throw unavailable(settings, e);
    }
    onToken(KeyStore::size);
  }

  @Override
  public void create(String root) {
    Roots.checked(root);
    onToken(
        token -> {
          if (idsOf(token, root).isEmpty()) {
            KeyGenerator generator = KeyGenerator.getInstance("AES", provider);
            generator.init(Secret.KEY_BYTES * 8);
            String id = HexFormat.of().formatHex(Primitives.random(8));
            token.setEntry(
                label(root, id), new KeyStore.SecretKeyEntry(generator.generateKey()), null);
          }
          return token;
        });
  }

  @Override
  public byte[] wrap(String root, Secret key) {
    Roots.checked(root);
    byte[] raw = key.exposeSecret();
    try {
      return onToken(
          token -> {
            String id = liveIdsOf(token, root).get(0);
            return new WrappedKey(id, seal(token.getKey(label(root, id), null), root, raw))
                .encode();
          });
    } finally {
      Arrays.fill(raw, (byte) 0);
    }
  }

  @Override
  public Secret unwrap(String root, byte[] stored) {
    Roots.checked(root);
    WrappedKey wrapped = WrappedKey.decode(stored);
    return onToken(
        token -> {
          if (!liveIdsOf(token, root).contains(wrapped.keyId())
              || wrapped.ciphertext().length
                  != Secret.NONCE_BYTES + Secret.KEY_BYTES + Secret.TAG_BYTES) {
            throw WrappedKey.notUnder(root);
          }
          Key rootKey = token.getKey(label(root, wrapped.keyId()), null);
          try {
            return Secret.of(open(rootKey, root, wrapped.ciphertext()));
          } catch (GeneralSecurityException | ProviderException e) {
            // Some tokens report a bad tag as a general error. If the key works, the bytes are bad.
            open(rootKey, root, seal(rootKey, root, new byte[Secret.KEY_BYTES]));
            throw WrappedKey.notUnder(root);
          }
        });
  }

  @Override
  public void destroy(String root) {
    Roots.destroyable(root);
    onToken(
        token -> {
          for (String id : idsOf(ours(token), root)) {
            token.deleteEntry(label(root, id));
          }
          return token;
        });
  }

  @Override
  public RootState state(String root) {
    Roots.checked(root);
    return onToken(
        token -> idsOf(ours(token), root).isEmpty() ? new RootState.Gone() : new RootState.Live());
  }

  @Override
  public List<String> roots() {
    return onToken(
        token ->
            Roots.listing(after(PREFIX, ours(token)).stream().map(rest -> rest.split("/", 2)[0])));
  }

  @Override
  public long calls() {
    return calls.sum();
  }

  /** Stays logged in: a logout would end the sessions of every other user in this process. */
  @Override
  public void close() {}

  private byte[] seal(Key rootKey, String root, byte[] plaintext) throws GeneralSecurityException {
    byte[] nonce = Primitives.random(Secret.NONCE_BYTES);
    byte[] ciphertext = cipher(Cipher.ENCRYPT_MODE, rootKey, root, nonce).doFinal(plaintext);
    return ByteBuffer.allocate(nonce.length + ciphertext.length).put(nonce).put(ciphertext).array();
  }

  private byte[] open(Key rootKey, String root, byte[] sealed) throws GeneralSecurityException {
    return cipher(Cipher.DECRYPT_MODE, rootKey, root, sealed)
        .doFinal(sealed, Secret.NONCE_BYTES, sealed.length - Secret.NONCE_BYTES);
  }

  private Cipher cipher(int mode, Key rootKey, String root, byte[] nonce)
      throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding", provider);
    cipher.init(
        mode, rootKey, new GCMParameterSpec(Secret.TAG_BYTES * 8, nonce, 0, Secret.NONCE_BYTES));
    cipher.updateAAD(Roots.context(root));
    return cipher;
  }

  private List<String> liveIdsOf(KeyStore token, String root) throws KeyStoreException {
    List<String> ids = idsOf(ours(token), root);
    if (ids.isEmpty()) {
      throw new RootGoneException(root);
    }
    return ids;
  }

  /** Makes sure that this is the deployment's token, so that a missing key means something. */
  private KeyStore ours(KeyStore token) throws KeyStoreException {
    if (idsOf(token, PEPPER).isEmpty()) {
      throw new VaultUnavailableException(
          "the token in " + settings + " has no Lethe pepper: check the slot");
    }
    return token;
  }

  private static List<String> idsOf(KeyStore token, String root) throws KeyStoreException {
    return after(label(root, ""), token);
  }

  private static List<String> after(String prefix, KeyStore token) throws KeyStoreException {
    return Collections.list(token.aliases()).stream()
        .filter(label -> label.startsWith(prefix))
        .map(label -> label.substring(prefix.length()))
        .toList();
  }

  private static String label(String root, String id) {
    return PREFIX + root + "/" + id;
  }

  private interface TokenCall<T> {
    T on(KeyStore token) throws GeneralSecurityException;
  }

  private <T> T onToken(TokenCall<T> call) {
    calls.increment();
    // All of a provider's key stores share one table of labels, which each load rebuilds.
    synchronized (provider) {
      try {
        KeyStore token = KeyStore.getInstance("PKCS11", provider);
        token.load(null, settings.pin().toCharArray());
        return call.on(token);
      } catch (GeneralSecurityException | IOException | ProviderException e) {
        throw unavailable(settings, e);
      }
    }
  }

  private static VaultUnavailableException unavailable(Settings settings, Exception e) {
    // The JDK buries the token's own error code under its wrappers.
    Throwable cause = e;
    while (cause.getCause() != null) {
      cause = cause.getCause();
    }
    return new VaultUnavailableException(
        "cannot use the token in " + settings + ": " + cause.getMessage(), e);
  }
}
