package dev.lethe.store.probe;

import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.core.entry.Finding;
import dev.lethe.core.subject.MemoryRow;
import org.jspecify.annotations.Nullable;

/** Says where to find something to probe. Checkpoints hold these, so they hold no data. */
public sealed interface Probe {
  /** A {@code probe} command, by its index in the log. */
  record Asked(long index) implements Probe {}

  /** A sampled write, by its row's key. */
  record Sampled(long leaf, long fence, long batch, long serial) implements Probe {
    public static Sampled of(MemoryRow row) {
      return new Sampled(row.leaf(), row.fence(), row.batch(), row.serial());
    }
  }

  /** Returns its entry, to which {@link ProbeLog} adds the subject of a command. */
  default Entry.ProbeResult result(Finding finding, byte @Nullable [] specimen) {
    Long index = this instanceof Asked asked ? asked.index() : null;
    return new Entry.ProbeResult(index, null, Entries.now(), finding, specimen);
  }

  default Entry.ProbeResult notRun(Cause cause) {
    return result(Finding.notRun(cause.wire()), null);
  }
}
