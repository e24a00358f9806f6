package dev.lethe.core.subject;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.crypto.Secret;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The row keys that a subject's key has taken over from the one that it replaced. */
@SuppressWarnings("ByteBufferBackingArray") // Every buffer here is a whole array.
final class Inheritance implements AutoCloseable {
  private static final byte FORMAT = 1;
  private static final byte[] WILL = {FORMAT, 'w'};
  private static final byte[] ROWS = {FORMAT, 'r'};
  private static final int ROW_BYTES = 2 * Long.BYTES;

  /** Keeps a part well under CockroachDB's advised limit of one megabyte. */
  private static final int ROWS_PER_PART = 10_000;

  private final Map<Row, Secret> keys = new HashMap<>();

  /** Names one row under a key. */
  record Row(long fence, long serial) {
    static Row of(MemoryRow row) {
      return new Row(row.fence(), row.serial());
    }

    byte[] bytes() {
      return ByteBuffer.allocate(ROW_BYTES).putLong(fence).putLong(serial).array();
    }
  }

  /** What every use of the new key needs, a write too. */
  record Will(Secret identity, long epoch) {
    byte[] seal(Secret estate) {
      ByteBuffer clear = ByteBuffer.allocate(Secret.KEY_BYTES + Long.BYTES);
      return sealAndZero(estate, put(clear, identity).putLong(epoch), WILL);
    }

    static Will open(Secret estate, byte[] sealed) {
      ByteBuffer clear = unseal(estate, sealed, WILL);
      Will will = new Will(take(clear), clear.getLong());
      Arrays.fill(clear.array(), (byte) 0);
      return will;
    }
  }

  static List<byte[]> seal(Secret estate, List<MemoryRow> rows, Function<MemoryRow, Secret> keyOf) {
    List<byte[]> parts = new ArrayList<>();
    for (int from = 0; from < rows.size(); from += ROWS_PER_PART) {
      List<MemoryRow> slice = rows.subList(from, Math.min(rows.size(), from + ROWS_PER_PART));
      ByteBuffer clear = ByteBuffer.allocate(slice.size() * (ROW_BYTES + Secret.KEY_BYTES));
      for (MemoryRow row : slice) {
        try (Secret key = keyOf.apply(row)) {
          put(clear.put(Row.of(row).bytes()), key);
        }
      }
      parts.add(sealAndZero(estate, clear, ROWS));
    }
    return parts;
  }

  void add(Secret estate, byte[] part) {
    ByteBuffer clear = unseal(estate, part, ROWS);
    while (clear.hasRemaining()) {
      Secret twin = keys.put(new Row(clear.getLong(), clear.getLong()), take(clear));
      if (twin != null) {
        twin.close();
      }
    }
    Arrays.fill(clear.array(), (byte) 0);
  }

  @Nullable Secret get(Row row) {
    return keys.get(row);
  }

  @Override
  public void close() {
    keys.values().forEach(Secret::close);
    keys.clear();
  }

  private static ByteBuffer put(ByteBuffer out, Secret key) {
    byte[] raw = key.exposeSecret();
    out.put(raw);
    Arrays.fill(raw, (byte) 0);
    return out;
  }

  private static Secret take(ByteBuffer in) {
    byte[] raw = new byte[Secret.KEY_BYTES];
    in.get(raw);
    return Secret.of(raw);
  }

  private static byte[] sealAndZero(Secret estate, ByteBuffer clear, byte[] kind) {
    byte[] sealed = estate.seal(clear.array(), kind);
    Arrays.fill(clear.array(), (byte) 0);
    return ByteBuffer.allocate(1 + sealed.length).put(FORMAT).put(sealed).array();
  }

  private static ByteBuffer unseal(Secret estate, byte[] part, byte[] kind) {
    if (part.length == 0 || part[0] != FORMAT) {
      throw new IntegrityException("inherited keys are damaged, or in a later release's format");
    }
    return ByteBuffer.wrap(estate.open(Arrays.copyOfRange(part, 1, part.length), kind));
  }
}
