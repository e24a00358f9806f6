package dev.lethe.inference.hub;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;

/** Files under the user's cache folder, which several processes may fill at once. */
public final class CacheFiles {
  /** Writes a file's bytes. */
  public interface Content {
    void writeTo(OutputStream out) throws IOException;
  }

  private CacheFiles() {}

  public static Path root(Map<String, String> environment) {
    return setting(environment, "XDG_CACHE_HOME")
        .map(Path::of)
        .orElse(Path.of(System.getProperty("user.home"), ".cache"));
  }

  /** Makes a file appear whole or not at all. */
  public static void write(Path file, Content content) throws IOException {
    Path folder = Files.createDirectories(requireNonNull(file.getParent()));
    // Not createTempFile, whose files only their owner can read: a cache may be shared.
    Path partial = folder.resolve(UUID.randomUUID() + ".incomplete");
    try {
      try (OutputStream out = Files.newOutputStream(partial)) {
        content.writeTo(out);
      }
      Files.move(partial, file, StandardCopyOption.ATOMIC_MOVE);
    } finally {
      Files.deleteIfExists(partial);
    }
  }

  static Optional<String> setting(Map<String, String> environment, String name) {
    return Optional.ofNullable(environment.get(name)).map(String::strip).filter(v -> !v.isEmpty());
  }
}
