package dev.lethe.store.probe;

import dev.lethe.core.entry.Bundle;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.subject.Pepper;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.Head;
import dev.lethe.store.Store;
import dev.lethe.store.db.Tx;
import dev.lethe.store.log.LogTable;
import dev.lethe.store.subject.ProbeTable;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Appends what probes found to the log. */
public final class ProbeLog {
  private ProbeLog() {}

  /**
   * Logs results in one transaction. A command gets one entry, however often it was run. Nobody
   * waits for their signature, so they do not hurry the anchor.
   */
  public static void append(Store store, List<Entry.ProbeResult> results) {
    Pepper pepper = store.pepper();
    store.db().runExclusive(tx -> append(tx, pepper, results));
  }

  private static void append(Tx tx, Pepper pepper, List<Entry.ProbeResult> results)
      throws SQLException {
    long size = Head.read(tx).requireLive().logSize();
    Map<Long, Ref> open =
        ProbeTable.subjects(
            tx, results.stream().map(Entry.ProbeResult::probe).filter(Objects::nonNull).toList());
    ProbeTable table = new ProbeTable(tx);
    Bundle.Builder entries = new Bundle.Builder();
    for (Entry.ProbeResult found : results) {
      Ref subject = open.remove(found.probe());
      if (found.probe() == null || subject != null) {
        Entry.ProbeResult entry =
            new Entry.ProbeResult(
                found.probe(), subject, found.at(), found.finding(), found.specimen());
        table.answer(size + entries.size(), entry);
        entries.add(entry);
      }
    }
    table.flush();
    LogTable.link(tx, pepper, LogTable.stage(tx, entries.build()), false);
  }
}
