package dev.lethe.store.vault;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.store.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FolderVaultTest extends DestroyingVaultContract {
  @TempDir Path temp;

  private Path dir() {
    return temp.resolve("vault");
  }

  @Override
  Vault connect() {
    return FolderVault.create(dir());
  }

  @Override
  Vault connectToTheWrongPlace() throws IOException {
    return new FolderVault(Files.createDirectory(temp.resolve("empty mount point")));
  }

  @Test
  void onlyTheOwnerCanReadKeys() throws IOException {
    assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(dir())))
        .isEqualTo("rwx------");
    assertThat(
            PosixFilePermissions.toString(
                Files.getPosixFilePermissions(dir().resolve("root-1.root"))))
        .isEqualTo("rw-------");
  }

  @Test
  void destroyOverwritesTheKeyAndAnyDraftButNoOtherFile() throws IOException {
    Path file = dir().resolve("root-1.root");
    Path sameBlocks = Files.createLink(temp.resolve("link"), file);
    Files.copy(file, dir().resolve("root-1.root.123.tmp"));
    PrivateFiles.replace(dir().resolve("log.key"), new byte[] {1});

    vault.destroy("root-1");

    assertThat(sameBlocks).hasBinaryContent(new byte[33]);
    assertThat(dir().toFile().list())
        .containsExactlyInAnyOrder("lethe-vault", "pepper.root", "log.key");
    assertThat(vault.roots()).isEmpty();
  }

  @Test
  void destroyThatCrashedHalfWayIsDyingUntilRepeated() throws IOException {
    Files.move(dir().resolve("root-1.root"), dir().resolve("root-1.root.dying"));

    assertThat(vault.state("root-1")).isInstanceOf(RootState.Dying.class);
    assertThat(vault.roots()).containsExactly("root-1");
    assertThatThrownBy(() -> vault.create("root-1")).isInstanceOf(RootGoneException.class);
    vault.destroy("root-1");
    assertThat(vault.state("root-1")).isEqualTo(new RootState.Gone());
  }

  @Test
  void missingFolderIsUnavailable() throws IOException {
    byte[] wrapped = vault.wrap("root-1", key);
    Files.move(dir(), temp.resolve("elsewhere"));

    assertUnavailable(vault, wrapped);
    assertThatThrownBy(() -> new FolderVault(dir())).isInstanceOf(VaultUnavailableException.class);
  }
}
