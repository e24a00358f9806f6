package dev.lethe.core.merkle;

import dev.lethe.core.LetheException;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The stored form of entries: each follows its length, a big-endian 16-bit number. */
public final class Framing {
  private Framing() {}

  public static void write(byte[] entry, ByteArrayOutputStream bundle) {
    if (entry.length > Tile.MAX_ENTRY_BYTES) {
      throw new LetheException(
          "a log entry has at most " + Tile.MAX_ENTRY_BYTES + " bytes, not " + entry.length);
    }
    bundle.write(entry.length >> Byte.SIZE);
    bundle.write(entry.length);
    bundle.writeBytes(entry);
  }

  /** Returns the entries, or nothing if there are too many or the last is cut short. */
  public static Optional<List<byte[]>> read(byte[] bundle, int atMost) {
    ByteBuffer in = ByteBuffer.wrap(bundle);
    List<byte[]> entries = new ArrayList<>();
    while (entries.size() < atMost && in.remaining() >= Short.BYTES) {
      byte[] entry = new byte[Short.toUnsignedInt(in.getShort())];
      if (entry.length > in.remaining()) {
        return Optional.empty();
      }
      in.get(entry);
      entries.add(entry);
    }
    return in.hasRemaining() ? Optional.empty() : Optional.of(entries);
  }
}
