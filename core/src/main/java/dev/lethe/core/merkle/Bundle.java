package dev.lethe.core.merkle;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** The stored form of entries: each follows its length, a big-endian 16-bit number. */
final class Bundle {
  private Bundle() {}

  static void write(byte[] entry, ByteArrayOutputStream bundle) {
    bundle.write(entry.length >> Byte.SIZE);
    bundle.write(entry.length);
    bundle.writeBytes(entry);
  }

  /** Returns the entries, or none unless the bytes are exactly {@code count} of them. */
  static List<byte[]> read(byte[] bundle, int count) {
    ByteBuffer in = ByteBuffer.wrap(bundle);
    List<byte[]> entries = new ArrayList<>(count);
    while (entries.size() < count && in.remaining() >= Short.BYTES) {
      byte[] entry = new byte[Short.toUnsignedInt(in.getShort())];
      if (entry.length > in.remaining()) {
        return List.of();
      }
      in.get(entry);
      entries.add(entry);
    }
    return entries.size() == count && !in.hasRemaining() ? entries : List.of();
  }
}
