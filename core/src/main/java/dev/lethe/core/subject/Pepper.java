package dev.lethe.core.subject;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.core.command.Subject;
import dev.lethe.core.crypto.Secret;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The installation's one permanent secret. It makes pseudonyms and authenticates Lethe's own
 * records. It opens no memory.
 */
public final class Pepper implements AutoCloseable {
  private static final int REQUEST_DIGEST_BYTES = 16;

  private final Secret pseudonyms;
  private final Secret salts;
  private final Secret records;

  /** Closes {@code secret}. */
  public Pepper(Secret secret) {
    try (secret) {
      pseudonyms = secret.derive("lethe/1 pseudonyms");
      salts = secret.derive("lethe/1 salts");
      records = secret.derive("lethe/1 records");
    }
  }

  /**
   * A subject's ref, and the salt that ties it to their id.
   *
   * @param salt disclosed in the subject's certificate
   */
  public record Identity(Ref ref, byte[] salt) {
    /** Returns the digest that makes a command with this id idempotent. */
    public byte[] requestDigest(String type, String id) {
      // No subject id starts with 0xFF, which UTF-8 never uses, so this is never a ref.
      try (Secret key = Secret.of(salt.clone())) {
        byte[] digest = key.mac(new byte[] {(byte) 0xFF}, prefixed(type), prefixed(id));
        return Arrays.copyOf(digest, REQUEST_DIGEST_BYTES);
      }
    }
  }

  public Identity identify(Subject subject) {
    byte[] salt = pseudonyms.mac(prefixed(subject.tenant()), prefixed(subject.id()));
    try (Secret key = Secret.of(salt.clone())) {
      return new Identity(Ref.of(key.mac(subject.id().getBytes(UTF_8))), salt);
    }
  }

  /** Seals a salt for the log, where in clear it would allow a dictionary search. */
  public byte[] sealSalt(Identity identity) {
    return salts.seal(identity.salt(), identity.ref().bytes());
  }

  public byte[] openSalt(Ref ref, byte[] sealed) {
    return salts.open(sealed, ref.bytes());
  }

  /** Returns a tag that only Lethe can make, for a record of the given kind. */
  public byte[] authenticate(String kind, byte[] record) {
    return records.mac(prefixed(kind), record);
  }

  @Override
  public void close() {
    pseudonyms.close();
    salts.close();
    records.close();
  }

  private static byte[] prefixed(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return ByteBuffer.allocate(Integer.BYTES + bytes.length)
        .putInt(bytes.length)
        .put(bytes)
        .array();
  }
}
