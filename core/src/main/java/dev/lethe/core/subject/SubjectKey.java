package dev.lethe.core.subject;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.core.crypto.Primitives;
import dev.lethe.core.crypto.Secret;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A subject's destroyable key, and everything derived from it. Once the key is gone, so is every
 * link from a ciphertext, a digest or a write's pseudonym to the person.
 */
public final class SubjectKey implements AutoCloseable {
  private static final byte FORMAT = 1;
  private static final int PSEUDONYM_BYTES = 16;
  private static final int CONTEXT_BYTES = 1 + Ref.BYTES + 8 * Long.BYTES;

  private final Owner owner;
  private final long leaf;
  private final Secret data;
  private final Secret digests;
  private final byte[] pseudonym;

  /** Closes {@code secret}. */
  public SubjectKey(Owner owner, long leaf, Secret secret) {
    this.owner = owner;
    this.leaf = leaf;
    try (secret) {
      data = secret.derive("lethe/1 data");
      digests = secret.derive("lethe/1 digests");
      pseudonym = Arrays.copyOf(secret.mac("lethe/1 pseudonym".getBytes(UTF_8)), PSEUDONYM_BYTES);
    }
  }

  public Owner owner() {
    return owner;
  }

  public long leaf() {
    return leaf;
  }

  /** Returns the name that write entries give this subject. */
  public byte[] pseudonym() {
    return pseudonym;
  }

  /** Returns the lookup digest of a memory. Without an id, a memory is one of a kind. */
  public UUID digest(@Nullable String memoryId) {
    ByteBuffer bytes =
        ByteBuffer.wrap(
            memoryId == null ? Primitives.random(16) : digests.mac(memoryId.getBytes(UTF_8)));
    return new UUID(bytes.getLong(), bytes.getLong());
  }

  public MemoryRow encrypt(
      UUID digest, long fence, long batch, long serial, long timeMs, byte[] plaintext) {
    byte[] ciphertext = data.seal(plaintext, context(digest, fence, batch, serial, timeMs));
    return new MemoryRow(leaf, digest, fence, batch, serial, timeMs, ciphertext);
  }

  /**
   * Returns the plaintext of a row.
   *
   * @throws dev.lethe.core.IntegrityException if the row was changed or is someone else's
   */
  public byte[] decrypt(MemoryRow row) {
    return data.open(
        row.ciphertext(),
        context(row.digest(), row.fence(), row.batch(), row.serial(), row.timeMs()));
  }

  @Override
  public void close() {
    data.close();
    digests.close();
  }

  private byte[] context(UUID digest, long fence, long batch, long serial, long timeMs) {
    return ByteBuffer.allocate(CONTEXT_BYTES)
        .put(FORMAT)
        .put(owner.ref().bytes())
        .putLong(owner.generation())
        .putLong(leaf)
        .putLong(digest.getMostSignificantBits())
        .putLong(digest.getLeastSignificantBits())
        .putLong(fence)
        .putLong(batch)
        .putLong(serial)
        .putLong(timeMs)
        .array();
  }
}
