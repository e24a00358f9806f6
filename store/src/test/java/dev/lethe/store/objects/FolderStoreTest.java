package dev.lethe.store.objects;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FolderStoreTest extends ObjectStoreContract {
  @TempDir Path folder;

  @Override
  ObjectStore openEmpty() {
    return new FolderStore(folder.resolve("store"));
  }

  @Test
  void objects_arePlainFilesAndLeaveNothingBehind() {
    store.put("a/b", bytes("one"));
    store.create("a/b", bytes("two"));

    assertThat(folder.resolve("store/a/b")).hasContent("one");
    assertThat(folder.resolve("store/.tmp")).isEmptyDirectory();
  }
}
