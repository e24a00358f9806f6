package dev.lethe.core.merkle;

import dev.lethe.core.note.Checkpoint;
import dev.lethe.core.note.VerifierKey;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Follows a tlog-tiles log, anyone's, and holds it to the history that it has shown. */
public final class LogMonitor {
  private final String location;
  private final TileSource source;
  private final List<VerifierKey> trusted;

  public LogMonitor(String dirOrUrl, List<VerifierKey> trusted) {
    this.location = dirOrUrl;
    this.source = LogAudit.source(dirOrUrl);
    this.trusted = trusted;
  }

  /** Returns the note that the log serves now, unchecked. */
  public String fetch() {
    return LogAudit.note(source, location);
  }

  /**
   * Checks a note's signature, that it extends the last checkpoint, and the entries that it adds.
   *
   * @param last null on the first visit, which checks no entry
   * @throws IntegrityException if the log has forked, shrunk, or lacks what it has signed
   */
  public Checkpoint check(String note, @Nullable Checkpoint last) {
    Checkpoint next = Checkpoint.verify(note, trusted);
    if (last != null && !next.equals(last)) {
      TiledLog log = new TiledLog(source, next);
      log.verifyExtends(last);
      log.forEach(last.size(), next.size(), (entry, index) -> {});
    }
    return next;
  }
}
