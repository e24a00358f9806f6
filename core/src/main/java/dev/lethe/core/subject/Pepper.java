package dev.lethe.core.subject;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Subject;
import dev.lethe.core.crypto.Primitives;
import dev.lethe.core.crypto.Secret;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The installation's one permanent secret. It makes pseudonyms and authenticates Lethe's own
 * records. It opens no memory.
 */
public final class Pepper implements AutoCloseable {
  private static final int REQUEST_DIGEST_BYTES = 16;
  private static final int TENANT_TAG_BYTES = 16;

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
  public record Identity(Ref ref, byte[] salt, String tenant) {
    /** Returns the digest that makes a command idempotent, if it has an id. */
    public byte @Nullable [] requestDigest(String type, @Nullable String id) {
      if (id == null) {
        return null;
      }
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
      return new Identity(Ref.of(key.mac(subject.id().getBytes(UTF_8))), salt, subject.tenant());
    }
  }

  /**
   * Seals a salt for the log, where in clear it would allow a dictionary search. A tag of the
   * tenant goes with it, since nothing else in an entry tells whose it is.
   */
  public byte[] sealSalt(Identity identity) {
    ByteBuffer both = ByteBuffer.allocate(Secret.KEY_BYTES + TENANT_TAG_BYTES);
    both.put(identity.salt()).put(tenantTag(identity.tenant()));
    return salts.seal(both.array(), identity.ref().bytes());
  }

  public byte[] openSalt(Ref ref, byte[] sealed) {
    return Arrays.copyOf(salts.open(sealed, ref.bytes()), Secret.KEY_BYTES);
  }

  /** Says whether a sealed salt is that of one of this tenant's subjects. */
  public boolean isTenants(String tenant, Ref ref, byte[] sealed) {
    byte[] both = salts.open(sealed, ref.bytes());
    return Arrays.equals(
        Arrays.copyOfRange(both, Secret.KEY_BYTES, both.length), tenantTag(tenant));
  }

  /** Returns what the log and the tables call a purpose, in any letter case. */
  public UUID purposeTag(String purpose) {
    return Primitives.uuid(authenticate("purpose", prefixed(Memory.canonicalPurpose(purpose))));
  }

  /** Returns what they call a hold. It is the same under each of a person's ids. */
  public Ref holdName(String tenant, @Nullable String id) {
    return Ref.of(
        records.mac(prefixed("hold"), prefixed(tenant), prefixed(Objects.toString(id, ""))));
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

  private byte[] tenantTag(String tenant) {
    return Arrays.copyOf(authenticate("tenant", tenant.getBytes(UTF_8)), TENANT_TAG_BYTES);
  }

  private static byte[] prefixed(String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return ByteBuffer.allocate(Integer.BYTES + bytes.length)
        .putInt(bytes.length)
        .put(bytes)
        .array();
  }
}
