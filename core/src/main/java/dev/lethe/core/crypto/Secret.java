package dev.lethe.core.crypto;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.core.IntegrityException;
import java.security.GeneralSecurityException;
import java.util.Arrays;
import javax.crypto.AEADBadTagException;
import javax.crypto.Cipher;
import javax.crypto.Mac;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * A closeable handle on a 256-bit key.
 *
 * <p>Use one key for one thing: either {@link #seal} and {@link #open}, or {@link #mac} and {@link
 * #derive}. Closing zeroes this handle's bytes and makes every later use fail. It cannot reach the
 * copies that the JDK or the garbage collector made.
 */
public final class Secret implements AutoCloseable {
  public static final int KEY_BYTES = 32;
  public static final int NONCE_BYTES = 12;
  public static final int TAG_BYTES = 16;

  private final byte[] key;
  private volatile boolean closed;

  private Secret(byte[] key) {
    if (key.length != KEY_BYTES) {
      throw new IntegrityException("a key has " + KEY_BYTES + " bytes, not " + key.length);
    }
    this.key = key;
  }

  public static Secret generate() {
    return new Secret(Primitives.random(KEY_BYTES));
  }

  /** Takes ownership of the array. */
  public static Secret of(byte[] key) {
    return new Secret(key);
  }

  /** Returns a copy of the raw key. Every place that sees key bytes calls this. */
  public byte[] exposeSecret() {
    byte[] copy = key.clone();
    checkOpen();
    return copy;
  }

  /** Returns a handle on the same key that is closed separately. */
  public Secret copy() {
    return new Secret(exposeSecret());
  }

  /**
   * Encrypts with AES-256-GCM under a random nonce, bound to {@code context}.
   *
   * @return nonce, ciphertext and tag
   */
  public byte[] seal(byte[] plaintext, byte[] context) {
    byte[] sealed =
        Arrays.copyOf(Primitives.random(NONCE_BYTES), NONCE_BYTES + plaintext.length + TAG_BYTES);
    try {
      cipher(Cipher.ENCRYPT_MODE, sealed, context)
          .doFinal(plaintext, 0, plaintext.length, sealed, NONCE_BYTES);
      return sealed;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("AES-GCM failed", e);
    }
  }

  /**
   * Reverses {@link #seal}.
   *
   * @throws IntegrityException if the key, the context or any byte differs
   */
  public byte[] open(byte[] sealed, byte[] context) {
    if (sealed.length < NONCE_BYTES + TAG_BYTES) {
      throw new IntegrityException("the ciphertext is cut short");
    }
    try {
      return cipher(Cipher.DECRYPT_MODE, sealed, context)
          .doFinal(sealed, NONCE_BYTES, sealed.length - NONCE_BYTES);
    } catch (AEADBadTagException e) {
      throw new IntegrityException(
          "the ciphertext was changed, moved or made under another key", e);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("AES-GCM failed", e);
    }
  }

  /** Seals another key under this one. */
  public byte[] wrap(Secret child, byte[] context) {
    byte[] raw = child.exposeSecret();
    try {
      return seal(raw, context);
    } finally {
      Arrays.fill(raw, (byte) 0);
    }
  }

  /** Reverses {@link #wrap}. */
  public Secret unwrap(byte[] wrapped, byte[] context) {
    return new Secret(open(wrapped, context));
  }

  /** Returns the HMAC-SHA256 of the parts, concatenated. */
  public byte[] mac(byte[]... parts) {
    Mac mac = Primitives.HMAC.get();
    try {
      mac.init(spec("HmacSHA256"));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("HMAC failed", e);
    }
    for (byte[] part : parts) {
      mac.update(part);
    }
    return mac.doFinal();
  }

  /** Returns an independent key for the use that {@code label} names. */
  public Secret derive(String label) {
    return new Secret(mac(label.getBytes(UTF_8)));
  }

  @Override
  public void close() {
    closed = true;
    Arrays.fill(key, (byte) 0);
  }

  @Override
  public String toString() {
    return "Secret";
  }

  private Cipher cipher(int mode, byte[] sealed, byte[] context) throws GeneralSecurityException {
    Cipher cipher = (mode == Cipher.ENCRYPT_MODE ? Primitives.SEALING : Primitives.OPENING).get();
    cipher.init(mode, spec("AES"), new GCMParameterSpec(TAG_BYTES * 8, sealed, 0, NONCE_BYTES));
    cipher.updateAAD(context);
    return cipher;
  }

  private SecretKeySpec spec(String algorithm) {
    // Copy first, check second: a close on another thread then cannot leave zeroes in use.
    SecretKeySpec spec = new SecretKeySpec(key, algorithm);
    checkOpen();
    return spec;
  }

  private void checkOpen() {
    if (closed) {
      throw new IllegalStateException("the key handle is closed");
    }
  }
}
