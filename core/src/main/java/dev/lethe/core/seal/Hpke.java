package dev.lethe.core.seal;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.crypto.Secret;
import java.util.Arrays;
import org.bouncycastle.crypto.AsymmetricCipherKeyPair;
import org.bouncycastle.crypto.hpke.HPKE;
import org.bouncycastle.crypto.hpke.HPKEContextWithEncapsulation;

/**
 * RFC 9180 in base mode, used only to agree on a record key.
 *
 * <p>HPKE's own encryption numbers its messages, so each would need those before it. An exported
 * key with random nonces lets every record open alone.
 */
final class Hpke {
  /** The size of an X25519 public key, and so of an encapsulation. */
  static final int POINT_BYTES = 32;

  private static final byte[] INFO = "lethe-sealed/1".getBytes(US_ASCII);
  private static final byte[] EXPORTER_CONTEXT = "record key".getBytes(US_ASCII);

  record Encapsulation(byte[] enc, Secret recordKey) {}

  private Hpke() {}

  static byte[] publicKey(Secret seed) {
    HPKE suite = suite();
    return suite.serializePublicKey(keyPair(suite, seed).getPublic());
  }

  static Encapsulation encapsulate(byte[] publicKey) {
    HPKE suite = suite();
    try {
      HPKEContextWithEncapsulation context =
          suite.setupBaseS(suite.deserializePublicKey(publicKey), INFO);
      return new Encapsulation(
          context.getEncapsulation(),
          Secret.of(context.export(EXPORTER_CONTEXT, Secret.KEY_BYTES)));
    } catch (IllegalArgumentException | IllegalStateException e) {
      throw new IntegrityException("the ingest key is not a usable X25519 public key", e);
    }
  }

  /** Returns the record key, or throws {@link IntegrityException} for a point of low order. */
  static Secret decapsulate(byte[] enc, Secret seed) {
    HPKE suite = suite();
    AsymmetricCipherKeyPair pair = keyPair(suite, seed);
    try {
      return Secret.of(
          suite.setupBaseR(enc, pair, INFO).export(EXPORTER_CONTEXT, Secret.KEY_BYTES));
    } catch (IllegalArgumentException | IllegalStateException e) {
      throw new IntegrityException("the encapsulation is not a usable X25519 public key", e);
    }
  }

  private static AsymmetricCipherKeyPair keyPair(HPKE suite, Secret seed) {
    byte[] raw = seed.exposeSecret();
    try {
      return suite.deriveKeyPair(raw);
    } finally {
      Arrays.fill(raw, (byte) 0);
    }
  }

  // A new one for each use: it is not thread-safe, and it remembers the last private key.
  private static HPKE suite() {
    return new HPKE(
        HPKE.mode_base, HPKE.kem_X25519_SHA256, HPKE.kdf_HKDF_SHA256, HPKE.aead_AES_GCM256);
  }
}
