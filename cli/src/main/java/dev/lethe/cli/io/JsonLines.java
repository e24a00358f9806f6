package dev.lethe.cli.io;

import dev.lethe.core.command.Rejection;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A file of JSON lines. A bad line is reported on standard error, and the rest go on. */
public final class JsonLines implements AutoCloseable {
  private final InputStream in;
  private final LineReader reader;
  private final long totalBytes;
  private long number;
  private boolean anyRejected;

  /** Opens a file, or standard input for "-". */
  public JsonLines(Path file) throws IOException {
    totalBytes = Input.size(file);
    in = Input.open(file);
    reader = new LineReader(in);
  }

  /**
   * Returns the next good line, or null after the last.
   *
   * @param check throws a {@link Rejection} for a bad one
   */
  public @Nullable JsonLine next(Consumer<JsonLine> check) throws IOException {
    for (byte[] bytes = reader.next(); bytes != null; bytes = reader.next()) {
      number++;
      try {
        if (!LineReader.isBlank(bytes)) {
          JsonLine line = JsonLine.parse(number, bytes);
          check.accept(line);
          return line;
        }
      } catch (Rejection rejection) {
        Output.note("lethe: line " + number + ": " + rejection.getMessage());
        anyRejected = true;
      }
    }
    return null;
  }

  public void showProgress(ProgressBar bar) {
    bar.show(number, totalBytes > 0 ? (double) reader.consumed() / totalBytes : -1);
  }

  public boolean anyRejected() {
    return anyRejected;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
