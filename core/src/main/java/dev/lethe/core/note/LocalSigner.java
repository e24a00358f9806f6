package dev.lethe.core.note;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.crypto.Primitives;
import java.util.Arrays;
import org.bouncycastle.crypto.params.Ed25519PrivateKeyParameters;
import org.bouncycastle.crypto.signers.Ed25519Signer;

/** An Ed25519 key in this process, stored in the text form of Go's {@code sumdb/note}. */
public final class LocalSigner implements Signer {
  static final String PREFIX = "PRIVATE+KEY+";
  private static final int SEED_BYTES = 32;

  // The stored form has only the seed, and the JDK cannot derive a public key from one.
  private final Ed25519PrivateKeyParameters key;
  private final VerifierKey verifierKey;

  private LocalSigner(String name, byte[] seed) {
    key = new Ed25519PrivateKeyParameters(seed);
    verifierKey = VerifierKey.ed25519(name, key.generatePublicKey().getEncoded());
  }

  public static LocalSigner generate(String name) {
    return new LocalSigner(name, Primitives.random(SEED_BYTES));
  }

  /** Reverses {@link #exposeSecret}. */
  public static LocalSigner parse(String text) {
    String stripped = text.strip();
    String[] parts = stripped.split("\\+", 5);
    if (!stripped.startsWith(PREFIX) || parts.length != 5) {
      throw new IntegrityException("a signing key has the form " + PREFIX + "name+id+base64");
    }
    byte[] typed = StrictBase64.decode(parts[4], "the signing key");
    if (typed.length != 1 + SEED_BYTES || typed[0] != VerifierKey.ED25519) {
      throw new IntegrityException("the signing key is not an Ed25519 key");
    }
    LocalSigner signer = new LocalSigner(parts[2], Arrays.copyOfRange(typed, 1, typed.length));
    if (!signer.verifierKey.label().equals(parts[2] + "+" + parts[3])) {
      throw new IntegrityException("the signing key's id does not match its name and key");
    }
    return signer;
  }

  /** Returns the private key as text. */
  public String exposeSecret() {
    byte[] typed = VerifierKey.concat(new byte[] {VerifierKey.ED25519}, key.getEncoded());
    return PREFIX + verifierKey.label() + "+" + StrictBase64.encode(typed);
  }

  @Override
  public VerifierKey verifierKey() {
    return verifierKey;
  }

  @Override
  public byte[] sign(byte[] text) {
    Ed25519Signer signer = new Ed25519Signer();
    signer.init(true, key);
    signer.update(text, 0, text.length);
    return signer.generateSignature();
  }

  @Override
  public String toString() {
    return "LocalSigner " + verifierKey.label();
  }
}
