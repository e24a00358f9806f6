package dev.lethe.core.note;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.crypto.Primitives;
import java.nio.ByteBuffer;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.PublicKey;
import java.security.Signature;
import java.security.spec.X509EncodedKeySpec;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A named public key, written {@code name+id+base64}: Ed25519 or ECDSA P-256. */
public final class VerifierKey {
  static final byte ED25519 = 0x01;
  private static final byte ECDSA = 0x02;

  // What precedes the key itself in each algorithm's SubjectPublicKeyInfo.
  private static final byte[] ED25519_HEADER = HexFormat.of().parseHex("302a300506032b6570032100");
  private static final byte[] P256_HEADER =
      HexFormat.of().parseHex("3059301306072a8648ce3d020106082a8648ce3d030107034200");
  private static final Pattern NAME = Pattern.compile("[^\\p{Z}\\p{Cc}+]+");

  private final String name;
  private final byte type;
  private final int id;
  private final PublicKey key;
  private final String text;

  private VerifierKey(String name, byte type, byte[] material) {
    if (!isName(name)) {
      throw new IntegrityException("a key's name cannot be empty or hold spaces or '+'");
    }
    byte[] typed = concat(new byte[] {type}, material);
    byte[] digest;
    if (type == ED25519 && material.length == 32) {
      key = decode("Ed25519", concat(ED25519_HEADER, material));
      digest = Primitives.sha256((name + "\n").getBytes(UTF_8), typed);
    } else if (type == ECDSA && hasHeader(material, P256_HEADER, 65)) {
      key = decode("EC", material);
      digest = Primitives.sha256(material);
    } else {
      throw new IntegrityException("the key is neither Ed25519 nor ECDSA P-256");
    }
    this.name = name;
    this.type = type;
    this.id = ByteBuffer.wrap(digest).getInt();
    this.text = label() + "+" + StrictBase64.encode(typed);
  }

  public static VerifierKey of(String name, PublicKey key) {
    byte[] encoded = key.getEncoded();
    return hasHeader(encoded, ED25519_HEADER, 32)
        ? ed25519(name, Arrays.copyOfRange(encoded, ED25519_HEADER.length, encoded.length))
        : new VerifierKey(name, ECDSA, encoded);
  }

  static VerifierKey ed25519(String name, byte[] publicKey) {
    return new VerifierKey(name, ED25519, publicKey);
  }

  public static VerifierKey parse(String vkey) {
    if (vkey.strip().startsWith(LocalSigner.PREFIX)) {
      throw new IntegrityException("this is a private key: give its public verifier key instead");
    }
    String[] parts = vkey.strip().split("\\+", 3);
    byte[] typed =
        parts.length == 3 ? StrictBase64.decode(parts[2], "the verifier key") : new byte[0];
    if (typed.length == 0) {
      throw new IntegrityException("a verifier key has the form name+id+base64");
    }
    VerifierKey key =
        new VerifierKey(parts[0], typed[0], Arrays.copyOfRange(typed, 1, typed.length));
    if (!key.label().equals(parts[0] + "+" + parts[1])) {
      throw new IntegrityException("the verifier key's id does not match its name and key");
    }
    return key;
  }

  /** Parses one key per line. There must be at least one. */
  public static List<VerifierKey> parseAll(String text) {
    List<VerifierKey> keys =
        text.replace("\uFEFF", "")
            .lines()
            .filter(line -> !line.isBlank())
            .map(VerifierKey::parse)
            .toList();
    if (keys.isEmpty()) {
      throw new IntegrityException("no verifier key was given");
    }
    return keys;
  }

  public String name() {
    return name;
  }

  /** Returns {@code name+id}, which is how messages name a key. */
  public String label() {
    return name + "+" + HexFormat.of().toHexDigits(id);
  }

  /** Tells whether {@code signature}, bare as {@link Signer} gives it, is this key's. */
  public boolean verifies(byte[] message, byte[] signature) {
    // Some JDKs ignore bytes that follow an Ed25519 signature.
    if (type == ED25519 && signature.length != 64) {
      return false;
    }
    try {
      Signature check = Signature.getInstance(type == ED25519 ? "Ed25519" : "SHA256withECDSA");
      check.initVerify(key);
      check.update(message);
      return check.verify(signature);
    } catch (GeneralSecurityException malformed) {
      return false;
    }
  }

  int id() {
    return id;
  }

  static boolean isName(String name) {
    return NAME.matcher(name).matches();
  }

  static byte[] concat(byte[] head, byte[] tail) {
    return ByteBuffer.allocate(head.length + tail.length).put(head).put(tail).array();
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof VerifierKey that && text.equals(that.text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  /** Returns the text that {@link #parse} reads. */
  @Override
  public String toString() {
    return text;
  }

  private static boolean hasHeader(byte[] encoded, byte[] header, int keyBytes) {
    return encoded.length == header.length + keyBytes
        && Arrays.equals(encoded, 0, header.length, header, 0, header.length);
  }

  private static PublicKey decode(String algorithm, byte[] encoded) {
    try {
      return KeyFactory.getInstance(algorithm).generatePublic(new X509EncodedKeySpec(encoded));
    } catch (GeneralSecurityException e) {
      throw new IntegrityException("the verifier key is not a valid " + algorithm + " key", e);
    }
  }
}
