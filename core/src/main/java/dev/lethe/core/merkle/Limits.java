package dev.lethe.core.merkle;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.note.Checkpoint;
import java.io.IOException;
import java.io.InputStream;

/** Keeps somebody else's log from filling the memory. */
final class Limits {
  private Limits() {}

  static byte[] read(InputStream in, String path) throws IOException {
    int limit = path.equals(Checkpoint.PATH) ? Checkpoint.MAX_NOTE_BYTES : Tile.MAX_BYTES;
    byte[] bytes = in.readNBytes(limit + 1);
    if (bytes.length > limit) {
      throw new IntegrityException(path + " is over " + limit + " bytes long");
    }
    return bytes;
  }
}
