package dev.lethe.store.log;

import dev.lethe.core.subject.Pepper;
import dev.lethe.store.Store;
import java.util.List;

/** Reads the database's log round and round, so that tampering with old rows is noticed too. */
public final class Scrubber {
  private static final int BUNDLES_PER_STEP = 8;

  private final Store store;
  private long position;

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
    List<LogTable.Row> rows =
        store.db().get(tx -> LogTable.read(tx, pepper, position, BUNDLES_PER_STEP));
    position = rows.size() < BUNDLES_PER_STEP ? 0 : rows.get(rows.size() - 1).end();
  }
}
