package dev.lethe.core.seal;

import dev.lethe.core.command.Limits;
import dev.lethe.core.command.Reason;
import dev.lethe.core.command.Rejection;
import dev.lethe.core.crypto.Secret;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * The clear header of a sealed record, which can be read without any key.
 *
 * <pre>
 * magic (4) | version (1) | length of the whole record (4) | key id (8) | encapsulation (32)
 * </pre>
 */
public final class SealedRecord {
  /** 0xF5 occurs nowhere in UTF-8, so no JSON text starts this way. */
  private static final byte[] MAGIC = {(byte) 0xF5, 'L', 'T', 'H'};

  private static final byte VERSION = 1;
  private static final int VERSION_AT = MAGIC.length;
  private static final int LENGTH_AT = VERSION_AT + 1;
  private static final int KEY_ID_AT = LENGTH_AT + Integer.BYTES;
  private static final int ENC_AT = KEY_ID_AT + Long.BYTES;

  public static final int HEADER_BYTES = ENC_AT + Hpke.POINT_BYTES;

  /** What sealing adds to a payload. */
  static final int OVERHEAD_BYTES = HEADER_BYTES + Secret.NONCE_BYTES + Secret.TAG_BYTES;

  private static final int MIN_BYTES = OVERHEAD_BYTES + Integer.BYTES;

  /** The size of the largest sealed record. Topics and producers must allow it. */
  public static final int MAX_BYTES =
      MIN_BYTES + Limits.JSON_BYTES + Limits.DIMENSIONS * Float.BYTES;

  private SealedRecord() {}

  /**
   * Returns the id of the ingest key that the record names.
   *
   * @throws Rejection unless the array is exactly one record of a known version
   */
  public static long keyId(byte[] record) {
    check(record);
    return ByteBuffer.wrap(record).getLong(KEY_ID_AT);
  }

  /**
   * Scans arbitrary bytes, such as a Kafka segment.
   *
   * @return the first index in {@code [from, to)} where a whole, plausible header stands, or -1.
   *     The rest of the record may lie beyond {@code to}.
   */
  public static int find(byte[] bytes, int from, int to) {
    for (int at = from; at <= to - HEADER_BYTES; at++) {
      if (bytes[at] == MAGIC[0] && isHeader(bytes, at)) {
        return at;
      }
    }
    return -1;
  }

  /** Returns the length of the record whose header {@link #find} found at this index. */
  public static int length(byte[] bytes, int at) {
    return ByteBuffer.wrap(bytes).getInt(at + LENGTH_AT);
  }

  static boolean startsLikeOne(byte[] bytes) {
    return bytes.length > 0 && bytes[0] == MAGIC[0];
  }

  static byte[] header(long keyId, byte[] enc, int payloadBytes) {
    return ByteBuffer.allocate(HEADER_BYTES)
        .put(MAGIC)
        .put(VERSION)
        .putInt(OVERHEAD_BYTES + payloadBytes)
        .putLong(keyId)
        .put(enc)
        .array();
  }

  static byte[] enc(byte[] record) {
    return Arrays.copyOfRange(record, ENC_AT, HEADER_BYTES);
  }

  static Rejection damaged(String cause) {
    return new Rejection(Reason.SEAL_DAMAGED, "the sealed record " + cause);
  }

  private static void check(byte[] record) {
    if (record.length > VERSION_AT && hasMagic(record, 0) && record[VERSION_AT] != VERSION) {
      throw new Rejection(
          Reason.SEAL_VERSION,
          "the sealed record has the unknown version " + Byte.toUnsignedInt(record[VERSION_AT]));
    }
    if (record.length > MAX_BYTES) {
      throw new Rejection(
          Reason.TOO_LARGE, "the sealed record has more than " + MAX_BYTES + " bytes");
    }
    if (record.length < HEADER_BYTES || !isHeader(record, 0)) {
      throw damaged("has no valid header");
    }
    if (length(record, 0) != record.length) {
      throw damaged("is not as long as its header says");
    }
  }

  private static boolean isHeader(byte[] bytes, int at) {
    int length = length(bytes, at);
    return hasMagic(bytes, at)
        && bytes[at + VERSION_AT] == VERSION
        && length >= MIN_BYTES
        && length <= MAX_BYTES
        && IngestKey.isId(ByteBuffer.wrap(bytes).getLong(at + KEY_ID_AT));
  }

  private static boolean hasMagic(byte[] bytes, int at) {
    return Arrays.equals(bytes, at, at + MAGIC.length, MAGIC, 0, MAGIC.length);
  }
}
