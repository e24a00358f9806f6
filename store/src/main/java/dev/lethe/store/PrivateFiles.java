package dev.lethe.store;

import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.CharacterCodingException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Objects;

/**
 * Writes files that only their owner can read, that appear whole or not at all, and that are on
 * disk when the call returns. A crash can leave a draft named {@code <file>.<digits>.tmp}.
 */
public final class PrivateFiles {
  private PrivateFiles() {}

  /** Makes the folder and its parents if they are missing, and closes the folder to others. */
  public static void createFolder(Path dir) throws IOException {
    if (!Files.isDirectory(dir)) {
      Files.createDirectories(dir);
      sync(parent(dir));
    }
    Files.setPosixFilePermissions(dir, PosixFilePermissions.fromString("rwx------"));
  }

  /** Writes the file unless it exists. Of several racing callers, exactly one gets true. */
  public static boolean create(Path file, byte[] content) throws IOException {
    Path draft = draft(file, content);
    try {
      // A rename would replace the winner's file. A link fails instead.
      Files.createLink(file, draft);
      return true;
    } catch (FileAlreadyExistsException lostTheRace) {
      return false;
    } finally {
      Files.deleteIfExists(draft);
      sync(parent(file));
    }
  }

  /** Writes the file, replacing any earlier one. */
  public static void replace(Path file, byte[] content) throws IOException {
    Files.move(draft(file, content), file, StandardCopyOption.ATOMIC_MOVE);
    sync(parent(file));
  }

  /** Returns a password or a key, without the byte order mark and line break that editors add. */
  public static String readSecret(Path file) throws IOException {
    if (Files.isDirectory(file)) {
      throw new FileSystemException(file.toString(), null, "it is a folder; give a file");
    }
    try {
      return Files.readString(file).replaceFirst("^\uFEFF", "").strip();
    } catch (CharacterCodingException e) {
      throw new FileSystemException(file.toString(), null, "save it as UTF-8 text");
    }
  }

  /** Overwrites the file with zeroes, syncs it, and only then unlinks it. */
  public static void shred(Path file) throws IOException {
    overwrite(file, new byte[Math.toIntExact(Files.size(file))]);
    Files.delete(file);
  }

  /** Flushes a file or a folder to disk. */
  public static void sync(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path)) {
      channel.force(true);
    }
  }

  private static Path draft(Path file, byte[] content) throws IOException {
    Path draft =
        Files.createTempFile(
            parent(file),
            file.getFileName() + ".",
            ".tmp",
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));
    try {
      overwrite(draft, content);
      return draft;
    } catch (IOException e) {
      Files.deleteIfExists(draft);
      throw e;
    }
  }

  private static void overwrite(Path file, byte[] content) throws IOException {
    try (FileChannel channel = FileChannel.open(file, WRITE)) {
      ByteBuffer buffer = ByteBuffer.wrap(content);
      while (buffer.hasRemaining()) {
        channel.write(buffer);
      }
      channel.force(true);
    }
  }

  private static Path parent(Path path) {
    return Objects.requireNonNull(path.toAbsolutePath().getParent());
  }
}
