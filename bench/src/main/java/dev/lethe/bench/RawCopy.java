package dev.lethe.bench;

import dev.lethe.core.command.Command;
import dev.lethe.core.command.Memory;
import dev.lethe.core.crypto.Primitives;
import dev.lethe.core.crypto.Secret;
import dev.lethe.core.subject.MemoryRow;
import dev.lethe.store.db.Database;
import dev.lethe.store.subject.BulkLoad;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.UUID;

/** The limit: ready-made rows, loaded by one binary COPY on one connection. */
final class RawCopy {
  private RawCopy() {}

  /** Returns rows a second. */
  static double run(Lab lab, Workload workload, int count) throws SQLException {
    Memory memory = ((Command.Write) workload.writes().apply(count)).memory();
    byte[] ciphertext =
        Primitives.random(memory.encode().length + Secret.NONCE_BYTES + Secret.TAG_BYTES);
    Random random = new Random(1);
    List<MemoryRow> rows = new ArrayList<>();
    for (int n = 0; n < count; n++) {
      UUID digest = new UUID(random.nextLong(), random.nextLong());
      rows.add(new MemoryRow(random.nextInt(workload.subjects()), digest, 1, 0, n, n, ciphertext));
    }
    try (BaselineDatabase baseline = new BaselineDatabase(lab);
        Database db = new Database(() -> lab.connect(baseline.url), null)) {
      db.run(tx -> {});
      lab.settle();
      long startNanos = System.nanoTime();
      db.run(tx -> BulkLoad.insert(tx, rows));
      double seconds = Figures.secondsSince(startNanos);
      baseline.expectMemories(count);
      return count / seconds;
    }
  }
}
