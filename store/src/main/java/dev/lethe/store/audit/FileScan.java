package dev.lethe.store.audit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.lethe.core.seal.SealedRecord;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.FileVisitOption;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;

/** Reads files in overlapping windows, through gzip and zip, and notes what it cannot read. */
final class FileScan {
  private static final int STEP_BYTES = 16 << 20;
  private static final int OVERLAP_BYTES = SealedRecord.MAX_BYTES;
  private static final int MAX_NESTING = 4;

  /** Formats that hide their contents from a scan, by their first bytes in hexadecimal. */
  private static final Map<String, String> OPAQUE =
      Map.of(
          "28b52ffd", "zstd",
          "fd377a585a00", "xz",
          "425a68", "bzip2",
          "04224d18", "lz4",
          "377abcaf271c", "7z",
          "5047444d50", "pg_dump's custom format");

  /**
   * A stretch of a file.
   *
   * @param text the same bytes, one character each
   * @param own matches that start at or after this index belong to the next window
   */
  record Window(String file, byte[] bytes, String text, int own) {
    /** Visits the start of each match. */
    void find(String haystack, String needle, IntConsumer visitor) {
      for (int at = haystack.indexOf(needle);
          at >= 0 && at < own;
          at = haystack.indexOf(needle, at + 1)) {
        visitor.accept(at);
      }
    }
  }

  private final Consumer<Window> visitor;
  private final Map<String, String> unread = new TreeMap<>();
  private long files;
  private long bytes;

  FileScan(List<Path> paths, Consumer<Window> visitor) {
    this.visitor = visitor;
    paths.forEach(this::walk);
  }

  long files() {
    return files;
  }

  long bytes() {
    return bytes;
  }

  /** Returns why, for each file that was not read whole. */
  Map<String, String> unread() {
    return unread;
  }

  private void walk(Path root) {
    try {
      Files.walkFileTree(
          root,
          Set.of(FileVisitOption.FOLLOW_LINKS),
          Integer.MAX_VALUE,
          new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
              if (!attributes.isRegularFile()) {
                unread.put(file.toString(), "not a regular file");
                return FileVisitResult.CONTINUE;
              }
              try (InputStream in = Files.newInputStream(file)) {
                read(file.toString(), in, 0);
                return FileVisitResult.CONTINUE;
              } catch (IOException e) {
                return visitFileFailed(file, e);
              }
            }

            @Override
            public FileVisitResult visitFileFailed(Path file, IOException e) {
              unread.put(file.toString(), e.toString());
              return FileVisitResult.CONTINUE;
            }
          });
    } catch (IOException e) {
      unread.put(root.toString(), e.toString());
    }
  }

  private void read(String name, InputStream raw, int nesting) throws IOException {
    BufferedInputStream in = new BufferedInputStream(raw);
    in.mark(8);
    String start = HexFormat.of().formatHex(in.readNBytes(8));
    in.reset();
    boolean gzip = start.startsWith("1f8b08");
    boolean zip = start.startsWith("504b0304");
    if ((gzip || zip) && nesting == MAX_NESTING) {
      unread.put(name, "archives nest more than " + MAX_NESTING + " deep");
    } else if (gzip) {
      read(name, new GZIPInputStream(in), nesting + 1);
    } else if (zip) {
      ZipInputStream archive = new ZipInputStream(in);
      for (ZipEntry entry; (entry = archive.getNextEntry()) != null; ) {
        read(name + "!" + entry.getName(), archive, nesting + 1);
      }
    } else {
      OPAQUE.forEach(
          (magic, format) -> {
            if (start.startsWith(magic)) {
              unread.put(name, "compressed as " + format + "; unpack it first");
            }
          });
      if (name.endsWith(".sst")) {
        unread.put(name, "an SST file: only its uncompressed blocks were searched");
      }
      windows(name, in);
    }
  }

  private void windows(String name, InputStream in) throws IOException {
    files++;
    byte[] carried = new byte[0];
    while (true) {
      byte[] fresh = in.readNBytes(STEP_BYTES);
      bytes += fresh.length;
      byte[] window =
          ByteBuffer.allocate(carried.length + fresh.length).put(carried).put(fresh).array();
      boolean last = fresh.length < STEP_BYTES;
      int own = last ? window.length : window.length - OVERLAP_BYTES;
      visitor.accept(new Window(name, window, new String(window, ISO_8859_1), own));
      if (last) {
        return;
      }
      carried = Arrays.copyOfRange(window, own, window.length);
    }
  }
}
