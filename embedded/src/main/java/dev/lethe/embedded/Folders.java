package dev.lethe.embedded;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.Objects;
import java.util.stream.Stream;

/** The few file operations that must survive a crash. */
final class Folders {
  private Folders() {}

  /** Makes the folder if it is missing, closes it to other users and returns its real path. */
  static Path ownerOnly(Path dir) throws IOException {
    Path real = Files.exists(dir) ? dir.toRealPath() : Files.createDirectories(dir).toRealPath();
    Files.setPosixFilePermissions(real, PosixFilePermissions.fromString("rwx------"));
    return real;
  }

  /** Gives finished work its final name, so that the name never stands for half of it. */
  static void publish(Path draft, Path target) throws IOException {
    sync(draft);
    Files.move(draft, target, StandardCopyOption.ATOMIC_MOVE);
    sync(Objects.requireNonNull(target.getParent()));
  }

  static void sync(Path path) throws IOException {
    try (FileChannel channel = FileChannel.open(path)) {
      channel.force(true);
    }
  }

  static void deleteIfExists(Path dir) throws IOException {
    if (Files.exists(dir)) {
      try (Stream<Path> tree = Files.walk(dir)) {
        for (Path path : tree.sorted(Comparator.reverseOrder()).toList()) {
          Files.delete(path);
        }
      }
    }
  }
}
