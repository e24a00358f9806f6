package dev.lethe.cli;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** Options as a file for {@code --config}. */
final class ConfigFile {
  private ConfigFile() {}

  static Path write(Path folder, Map<String, String> options) {
    try {
      // JSON is YAML.
      String yaml = new ObjectMapper().writeValueAsString(options);
      return Files.writeString(Files.createTempFile(folder, "lethe", ".yaml"), yaml);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
