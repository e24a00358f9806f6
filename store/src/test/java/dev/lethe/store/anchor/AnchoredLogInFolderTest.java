package dev.lethe.store.anchor;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.core.merkle.LogAudit;
import dev.lethe.store.objects.FolderStore;
import dev.lethe.store.objects.ObjectStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AnchoredLogInFolderTest extends AnchoredLogContract {
  @TempDir Path folder;

  @Override
  ObjectStore openEmpty() {
    return new FolderStore(folder);
  }

  @Test
  void folder_passesTheAuditOfAnyTiledLog() {
    Anchor anchor = grow(600);
    assertThat(LogAudit.verify(folder.toString(), keys, (done, total) -> {}))
        .isEqualTo(anchor.checkpoint());
  }

  @Test
  void longHistory_isSearchedInLogarithmicRequests() {
    Writer writer = new Writer(store);
    for (int i = 0; i < 100; i++) {
      writer.append("a", 1).store().anchor();
    }
    long before = store.requests().total();

    assertThat(fresh().latest()).isEqualTo(writer.last);
    assertThat(store.requests().total() - before).isLessThan(20);
  }

  @Test
  void historyFilesDeleted_isAnErrorAndNotARollback() throws IOException {
    grow(10);
    grow(10);
    for (String name : new String[] {"history/001", "history/000"}) {
      Files.delete(folder.resolve(name));
      assertThatThrownBy(fresh()::latest).hasMessageContaining("its history lacks");
    }
  }
}
