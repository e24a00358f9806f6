package dev.lethe.cli;

import static dev.lethe.cli.Call.lethe;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.lethe.core.merkle.Tile;
import dev.lethe.core.merkle.TreeBuilder;
import dev.lethe.core.note.Checkpoint;
import dev.lethe.core.note.LocalSigner;
import dev.lethe.store.PrivateFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WatchTest {
  private static final LocalSigner SIGNER = LocalSigner.generate("example.com/log");

  @TempDir Path folder;

  /** Serves a signed log with one entry for each letter. */
  private void publish(String letters) throws IOException {
    TreeBuilder tree = TreeBuilder.empty();
    List<Tile> tiles = new ArrayList<>();
    letters.chars().forEach(letter -> tree.append(new byte[] {(byte) letter}, tiles::add));
    tiles.addAll(tree.partialTiles());
    for (Tile tile : tiles) {
      Files.createDirectories(folder.resolve(tile.path()).getParent());
      Files.write(folder.resolve(tile.path()), tile.bytes());
    }
    PrivateFiles.replace(
        folder.resolve("checkpoint"),
        new Checkpoint("example.com/log", tree.size(), tree.root())
            .sign(List.of(SIGNER))
            .getBytes(UTF_8));
  }

  private Call watch(String... more) {
    return lethe(
        Stream.concat(
                Stream.of(
                    "log",
                    "watch",
                    folder,
                    "--key",
                    SIGNER.verifierKey(),
                    "--state",
                    folder.resolve("seen")),
                Stream.of(more))
            .toArray());
  }

  @ParameterizedTest
  @CsvSource({"abXde, does not extend", "abX, does not extend", "ab, fewer than"})
  void aLogThatForksOrShrinks_isReportedAndBothCheckpointsAreKept(String next, String reason)
      throws IOException {
    publish("a");
    assertThat(watch("--once").exits(0).field("extends")).isEmpty();
    publish("abc");
    assertThat(watch("--once").exits(0).field("extends")).isEqualTo("1");
    String seen = Files.readString(folder.resolve("checkpoint"));

    publish(next);

    assertThat(watch("--once").exits(1).field("reason")).contains(reason);
    assertThat(folder.resolve("seen")).hasContent(seen);
    assertThat(folder.resolve("seen.refused")).hasSameBinaryContentAs(folder.resolve("checkpoint"));
  }

  @Test
  @Timeout(120)
  void withoutOnce_itFollowsTheLogUntilACheckFails() throws IOException {
    publish("a");
    CompletableFuture<Call> watching =
        CompletableFuture.supplyAsync(() -> watch("--interval", "0.1"));
    await().forever().until(() -> Files.exists(folder.resolve("seen")));
    publish("ab");
    await().forever().until(() -> Files.readString(folder.resolve("seen")).contains("\n2\n"));

    publish("aXc");

    assertThat(watching.join().exits(1).column("valid")).containsExactly("true", "true", "false");
  }
}
