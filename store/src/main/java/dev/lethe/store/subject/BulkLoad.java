package dev.lethe.store.subject;

import dev.lethe.core.subject.MemoryRow;
import dev.lethe.store.db.Dialect;
import dev.lethe.store.db.Tx;
import java.nio.ByteBuffer;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.postgresql.PGConnection;
import org.postgresql.copy.CopyIn;

/** Loads ciphertext by the fastest path that each database offers to an ordinary role. */
public final class BulkLoad {
  private static final String TABLE =
      "lethe.memories (leaf, digest, fence, batch, serial, time_ms, ciphertext)";
  private static final int FIELDS = 7;
  private static final int ROWS_PER_INSERT = 128;
  private static final int BUFFER_BYTES = 256 * 1024;
  private static final int ROW_OVERHEAD_BYTES =
      Short.BYTES + FIELDS * Integer.BYTES + 7 * Long.BYTES;
  private static final byte[] COPY_SIGNATURE = {
    'P', 'G', 'C', 'O', 'P', 'Y', '\n', (byte) 0xFF, '\r', '\n', 0
  };

  private BulkLoad() {}

  public static void insert(Tx tx, List<MemoryRow> rows) throws SQLException {
    if (rows.isEmpty()) {
      return;
    }
    if (tx.dialect() == Dialect.POSTGRESQL) {
      copy(tx, rows);
    } else {
      insertMany(tx, rows);
    }
  }

  /** CockroachDB keeps binary COPY for admins, and advises inserts of a hundred rows or more. */
  private static void insertMany(Tx tx, List<MemoryRow> rows) throws SQLException {
    for (List<MemoryRow> slice : Tx.slices(rows, ROWS_PER_INSERT)) {
      List<Object> values = new ArrayList<>();
      for (MemoryRow r : slice) {
        Collections.addAll(
            values,
            r.leaf(),
            r.digest(),
            r.fence(),
            r.batch(),
            r.serial(),
            r.timeMs(),
            r.ciphertext());
      }
      String tuples = String.join(", ", Collections.nCopies(slice.size(), "(?, ?, ?, ?, ?, ?, ?)"));
      tx.update("INSERT INTO " + TABLE + " VALUES " + tuples, values.toArray());
    }
  }

  private static void copy(Tx tx, List<MemoryRow> rows) throws SQLException {
    CopyIn copy =
        tx.connection()
            .unwrap(PGConnection.class)
            .getCopyAPI()
            .copyIn("COPY " + TABLE + " FROM STDIN (FORMAT binary)");
    int largest = rows.stream().mapToInt(row -> row.ciphertext().length).max().orElseThrow();
    ByteBuffer out = ByteBuffer.allocate(BUFFER_BYTES + ROW_OVERHEAD_BYTES + largest + Short.BYTES);
    out.put(COPY_SIGNATURE).putInt(0).putInt(0);
    for (MemoryRow row : rows) {
      out.putShort((short) FIELDS).putInt(Long.BYTES).putLong(row.leaf());
      out.putInt(2 * Long.BYTES).putLong(row.digest().getMostSignificantBits());
      out.putLong(row.digest().getLeastSignificantBits());
      out.putInt(Long.BYTES).putLong(row.fence()).putInt(Long.BYTES).putLong(row.batch());
      out.putInt(Long.BYTES).putLong(row.serial()).putInt(Long.BYTES).putLong(row.timeMs());
      out.putInt(row.ciphertext().length).put(row.ciphertext());
      if (out.position() >= BUFFER_BYTES) {
        copy.writeToCopy(out.array(), 0, out.position());
        out.clear();
      }
    }
    out.putShort((short) -1);
    copy.writeToCopy(out.array(), 0, out.position());
    copy.endCopy();
  }
}
