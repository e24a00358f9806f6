package dev.lethe.core.subject;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.command.Memory;
import dev.lethe.core.crypto.Primitives;
import dev.lethe.core.crypto.Secret;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * A subject's destroyable key, and everything derived from it. Once the key is gone, so is every
 * link from a ciphertext, a digest or a write's pseudonym to the person.
 *
 * <p>Each row is encrypted under a key of its own, derived from this one. To destroy some rows and
 * keep the rest, the key is replaced by one that {@link #bequeath inherits} the survivors' row
 * keys. No ciphertext changes, so the survivors' rows in old backups still open.
 */
public final class SubjectKey implements AutoCloseable {
  private static final byte FORMAT = 1;
  private static final int PSEUDONYM_BYTES = 16;
  private static final int CONTEXT_BYTES = 1 + Ref.BYTES + 8 * Long.BYTES;

  private final Owner owner;
  private final long leaf;
  private final Secret data;
  private final Secret estate;

  /** The part that outlives a replacement, so that a memory id keeps its digest. */
  private final Secret identity;

  private final Secret digests;
  private final byte[] pseudonym;
  private final long epoch;
  private final Inheritance inherited = new Inheritance();

  /** Opens a key that replaced no other. Closes {@code secret}. */
  public SubjectKey(Owner owner, long leaf, Secret secret) {
    this(owner, leaf, secret, null);
  }

  /**
   * Closes {@code secret}.
   *
   * @param will the first part of what its predecessor {@link #bequeath bequeathed}, if it had one
   */
  public SubjectKey(Owner owner, long leaf, Secret secret, byte @Nullable [] will) {
    this.owner = owner;
    this.leaf = leaf;
    try (secret) {
      data = secret.derive("lethe/1 data");
      estate = estateOf(secret);
      Inheritance.Will opened = will == null ? null : Inheritance.Will.open(estate, will);
      identity = opened == null ? secret.derive("lethe/1 identity") : opened.identity();
      epoch = opened == null ? 0 : opened.epoch();
    }
    digests = identity.derive("lethe/1 digests");
    pseudonym = Arrays.copyOf(identity.mac("lethe/1 pseudonym".getBytes(UTF_8)), PSEUDONYM_BYTES);
  }

  public Owner owner() {
    return owner;
  }

  public long leaf() {
    return leaf;
  }

  /** Returns how many keys came before this one in its place. */
  public long epoch() {
    return epoch;
  }

  /** Returns the name that write entries give this subject. */
  public byte[] pseudonym() {
    return pseudonym;
  }

  /** Returns the lookup digest of a memory. Without an id, a memory is one of a kind. */
  public UUID digest(@Nullable String memoryId) {
    return Primitives.uuid(
        memoryId == null ? Primitives.random(16) : digests.mac(memoryId.getBytes(UTF_8)));
  }

  /** Returns a digest for the log, against which no guess can be tested once the key is gone. */
  public byte @Nullable [] mark(String use, @Nullable String text) {
    try (Secret key = identity.derive("lethe/1 " + use + " marks")) {
      return text == null ? null : Arrays.copyOf(key.mac(text.getBytes(UTF_8)), PSEUDONYM_BYTES);
    }
  }

  /** Encrypts a row. No two rows under one key may have the same fence and serial. */
  public MemoryRow encrypt(
      UUID digest, long fence, long batch, long serial, long timeMs, byte[] plaintext) {
    try (Secret key = derivedKey(new Inheritance.Row(fence, serial), digest)) {
      byte[] ciphertext = key.seal(plaintext, context(digest, fence, batch, serial, timeMs));
      return new MemoryRow(leaf, digest, fence, batch, serial, timeMs, ciphertext);
    }
  }

  /**
   * Returns the plaintext of a row. For one from an earlier epoch, {@link #inherit} first.
   *
   * @throws IntegrityException if the row was changed or is someone else's
   */
  public byte[] decrypt(MemoryRow row) {
    try (Secret key = rowKey(row)) {
      return key.open(
          row.ciphertext(),
          context(row.digest(), row.fence(), row.batch(), row.serial(), row.timeMs()));
    }
  }

  /** Returns a row's memory, or nothing if this key does not open it. */
  public Optional<Memory> read(MemoryRow row) {
    try {
      return Optional.of(Memory.decode(decrypt(row)));
    } catch (IntegrityException unreadable) {
      return Optional.empty();
    }
  }

  /** Encrypts something that is kept outside the memories, and dies with the subject. */
  public byte[] seal(String use, byte[] plaintext) {
    try (Secret key = identity.derive("lethe/1 sealed")) {
      return key.seal(plaintext, use.getBytes(UTF_8));
    }
  }

  /** Reverses {@link #seal}. */
  public byte[] open(String use, byte[] sealed) {
    try (Secret key = identity.derive("lethe/1 sealed")) {
      return key.open(sealed, use.getBytes(UTF_8));
    }
  }

  /** Takes in a part, other than the first, of what was bequeathed to this key. */
  public void inherit(byte[] part) {
    inherited.add(estate, part);
  }

  /** Frees what {@link #inherit} took in. It can be taken in again. */
  public void disinherit() {
    inherited.close();
  }

  /**
   * Returns what a successor needs to open these rows and no others, sealed under it, in parts. The
   * rows' ciphertext is not looked at.
   */
  public List<byte[]> bequeath(Secret successor, Collection<MemoryRow> survivors) {
    try (Secret heir = estateOf(successor)) {
      List<byte[]> parts = new ArrayList<>();
      parts.add(new Inheritance.Will(identity, epoch + 1).seal(heir));
      parts.addAll(Inheritance.seal(heir, List.copyOf(survivors), this::rowKey));
      return parts;
    }
  }

  @Override
  public void close() {
    data.close();
    estate.close();
    identity.close();
    digests.close();
    inherited.close();
  }

  private static Secret estateOf(Secret secret) {
    return secret.derive("lethe/1 inheritance");
  }

  private Secret rowKey(MemoryRow row) {
    Inheritance.Row name = Inheritance.Row.of(row);
    Secret kept = inherited.get(name);
    return kept != null ? kept.copy() : derivedKey(name, row.digest());
  }

  /** An aborted commit may have left another memory with the same serial in the WAL. */
  private Secret derivedKey(Inheritance.Row row, UUID digest) {
    ByteBuffer memory = ByteBuffer.allocate(2 * Long.BYTES);
    memory.putLong(digest.getMostSignificantBits()).putLong(digest.getLeastSignificantBits());
    return Secret.of(data.mac(row.bytes(), memory.array()));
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
