package dev.lethe.core.subject;

import java.util.Comparator;
import java.util.UUID;

/**
 * One encrypted version of a memory. Every field but the ciphertext is bound into the ciphertext,
 * so a row cannot be moved or redated.
 *
 * @param leaf the place of its key in the keyring
 * @param digest the same for all versions of a memory
 * @param serial orders the rows that one writer makes in one attempt
 */
public record MemoryRow(
    long leaf, UUID digest, long fence, long batch, long serial, long timeMs, byte[] ciphertext) {

  /** Orders the versions of a memory. The last is the one that counts. */
  public static final Comparator<MemoryRow> AGE =
      Comparator.comparingLong(MemoryRow::timeMs)
          .thenComparingLong(MemoryRow::fence)
          .thenComparingLong(MemoryRow::batch)
          .thenComparingLong(MemoryRow::serial);

  private static final byte[] NOTHING = {};

  public MemoryRow withoutCiphertext() {
    return new MemoryRow(leaf, digest, fence, batch, serial, timeMs, NOTHING);
  }
}
