package dev.lethe.core.merkle;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.LetheException;
import dev.lethe.core.note.Checkpoint;
import dev.lethe.core.note.VerifierKey;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;

/** Checks a whole tlog-tiles log, anyone's, against its checkpoint. */
public final class LogAudit {
  /** Hears how many of the log's entries have been checked. */
  @FunctionalInterface
  public interface Progress {
    void update(long done, long total);
  }

  private LogAudit() {}

  /**
   * Returns the checkpoint, once every entry and tile under it has been checked.
   *
   * @throws IntegrityException if the log is wrong or incomplete
   * @throws LetheException if it could not be read
   */
  public static Checkpoint verify(String dirOrUrl, List<VerifierKey> trusted, Progress progress) {
    TileSource source = source(dirOrUrl);
    Checkpoint checkpoint = Checkpoint.verify(note(source, dirOrUrl), trusted);
    progress.update(0, checkpoint.size());
    new TiledLog(source, checkpoint).verifyAll(done -> progress.update(done, checkpoint.size()));
    return checkpoint;
  }

  static String note(TileSource source, String dirOrUrl) {
    Iterator<byte[]> note = source.candidates(Checkpoint.PATH).iterator();
    if (!note.hasNext()) {
      throw new IntegrityException("there is no checkpoint in " + dirOrUrl);
    }
    return new String(note.next(), UTF_8);
  }

  static TileSource source(String dirOrUrl) {
    if (dirOrUrl.matches("(?i)https?://.+")) {
      return new HttpSource(dirOrUrl);
    }
    if (!Files.isDirectory(Path.of(dirOrUrl))) {
      throw new LetheException(dirOrUrl + " is neither a folder nor an http(s) URL");
    }
    return new FolderSource(Path.of(dirOrUrl));
  }
}
