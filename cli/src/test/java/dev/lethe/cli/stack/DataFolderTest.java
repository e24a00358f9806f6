package dev.lethe.cli.stack;

import static org.assertj.core.api.Assertions.assertThat;

import dev.lethe.store.adapter.Stores;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DataFolderTest {
  @Test
  void theManualsExampleInLetheYaml_registersItsStores(@TempDir Path root) throws IOException {
    String example = Files.readString(Path.of("../docs/stores.md")).split("```(yaml)?", -1)[1];
    Files.writeString(root.resolve("lethe.yaml"), example);

    assertThat(new Stores(new DataFolder(root).overrides()).names())
        .containsExactly("graph", "inferences", "vectors");
  }
}
