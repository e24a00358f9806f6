package dev.lethe.core.crypto;

import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.UUID;
import javax.crypto.Cipher;
import javax.crypto.Mac;

/** One instance of each JDK primitive per thread, since looking one up costs more than using it. */
public final class Primitives {
  private static final SecureRandom RANDOM = new SecureRandom();
  private static final String AES_GCM = "AES/GCM/NoPadding";

  // A cipher keeps its last key's schedule, and a thread often opens with one key and seals with
  // another.
  static final ThreadLocal<Cipher> SEALING = perThread(() -> Cipher.getInstance(AES_GCM));
  static final ThreadLocal<Cipher> OPENING = perThread(() -> Cipher.getInstance(AES_GCM));

  static final ThreadLocal<Mac> HMAC = perThread(() -> Mac.getInstance("HmacSHA256"));
  private static final ThreadLocal<MessageDigest> SHA_256 =
      perThread(() -> MessageDigest.getInstance("SHA-256"));

  private Primitives() {}

  /** Returns the first 128 bits of a digest, in the form that the database keeps them in. */
  public static UUID uuid(byte[] digest) {
    ByteBuffer bytes = ByteBuffer.wrap(digest);
    return new UUID(bytes.getLong(), bytes.getLong());
  }

  /** Returns unpredictable bytes. */
  public static byte[] random(int length) {
    byte[] bytes = new byte[length];
    RANDOM.nextBytes(bytes);
    return bytes;
  }

  /** Returns the SHA-256 of the parts, concatenated. */
  public static byte[] sha256(byte[]... parts) {
    MessageDigest digest = SHA_256.get();
    for (byte[] part : parts) {
      digest.update(part);
    }
    return digest.digest();
  }

  private interface Lookup<T> {
    T get() throws GeneralSecurityException;
  }

  private static <T> ThreadLocal<T> perThread(Lookup<T> lookup) {
    return ThreadLocal.withInitial(
        () -> {
          try {
            return lookup.get();
          } catch (GeneralSecurityException e) {
            throw new IllegalStateException("this JVM lacks a standard algorithm", e);
          }
        });
  }
}
