package dev.lethe.store.log;

import dev.lethe.core.subject.Pepper;
import dev.lethe.store.Head;
import dev.lethe.store.Store;
import java.util.List;

/** Reads the database's log round and round, so that tampering with old rows is noticed too. */
public final class Scrubber {
  private static final int BUNDLES_PER_READ = 8;
  private static final int READS_PER_STEP = 16;
  private static final int ENTRIES_PER_STEP = 10_000;

  private final Store store;
  private long position;
  private long lapEnd;

  public Scrubber(Store store) {
    this.store = store;
  }

  /**
   * Checks the next few bundles.
   *
   * @throws HaltException if one was changed, moved or removed
   */
  public void step() {
    Pepper pepper = store.pepper();
    // A lap ends where the log ended when it began, or a busy job would keep it from ever ending.
    if (position >= lapEnd) {
      position = 0;
      lapEnd = store.db().get(Head::read).logSize();
    }
    long until = Math.min(lapEnd, position + ENTRIES_PER_STEP);
    for (int reads = 0; reads < READS_PER_STEP && position < until; reads++) {
      List<LogTable.Row> rows =
          store.db().get(tx -> LogTable.read(tx, pepper, position, BUNDLES_PER_READ));
      position = rows.isEmpty() ? lapEnd : rows.get(rows.size() - 1).end();
    }
  }
}
