package dev.lethe.cli.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.lethe.core.command.Limits;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Splits a stream into lines of bytes, holding no more of one than it takes to refuse it. */
public final class LineReader {
  private static final int KEPT_BYTES = Limits.JSON_BYTES + 2;

  private final InputStream in;
  private final byte[] buffer = new byte[1 << 16];
  private final ByteArrayOutputStream line = new ByteArrayOutputStream();
  private int position;
  private int limit;
  private long consumed;

  public LineReader(InputStream in) {
    this.in = in;
  }

  /** Returns the next line without its end, or null after the last. */
  public byte @Nullable [] next() throws IOException {
    line.reset();
    boolean any = false;
    while (position < limit || fill()) {
      any = true;
      int end = position;
      while (end < limit && buffer[end] != '\n') {
        end++;
      }
      line.write(buffer, position, Math.min(end - position, KEPT_BYTES - line.size()));
      consumed += Math.min(end + 1, limit) - position;
      position = end + 1;
      if (end < limit) {
        break;
      }
    }
    byte[] bytes = line.toByteArray();
    boolean endsInReturn = bytes.length > 0 && bytes[bytes.length - 1] == '\r';
    return !any ? null : endsInReturn ? Arrays.copyOf(bytes, bytes.length - 1) : bytes;
  }

  /** Says whether {@link #next} can return a line without reading. */
  public boolean hasBufferedLine() {
    return IntStream.range(position, limit).anyMatch(at -> buffer[at] == '\n');
  }

  /** Returns how many bytes have been read. */
  public long consumed() {
    return consumed;
  }

  /** Says whether a line has nothing but white space and byte-order marks. */
  public static boolean isBlank(byte[] line) {
    for (byte b : line) {
      if (b == '{') {
        return false;
      }
      if (b > ' ') {
        break;
      }
    }
    return line.length <= Limits.JSON_BYTES
        && new String(line, UTF_8).replace("\uFEFF", "").isBlank();
  }

  private boolean fill() throws IOException {
    position = 0;
    limit = Math.max(0, in.read(buffer));
    return limit > 0;
  }
}
