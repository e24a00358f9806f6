package dev.lethe.core.merkle;

import dev.lethe.core.LetheException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A log in a plain folder. */
public record FolderSource(Path folder) implements TileSource {
  @Override
  public List<byte[]> candidates(String path) {
    Path file = folder.resolve(path);
    if (!Files.isRegularFile(file)) {
      return List.of();
    }
    try (InputStream in = Files.newInputStream(file)) {
      return List.of(Limits.read(in, path));
    } catch (IOException e) {
      throw new LetheException("cannot read " + file + ": " + e, e);
    }
  }
}
