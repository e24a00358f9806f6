package dev.lethe.core.merkle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.lethe.core.IntegrityException;
import dev.lethe.core.note.Checkpoint;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.LongStream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TiledLogTest {
  @Property(tries = 150, seed = "6962")
  void anyTree_resumedAnywhere_agreesWithTheRfc(
      @ForAll @IntRange(min = 1, max = 1100) int oldSize,
      @ForAll @IntRange(max = 1100) int added,
      @ForAll @IntRange(max = 100_000) int pick) {
    agreesWithTheRfc(oldSize, oldSize + added, pick % (oldSize + added));
  }

  @ParameterizedTest
  @CsvSource({
    "255,256,255",
    "256,257,256",
    "512,512,0",
    "65535,65536,300",
    "65536,65537,65536",
    "65793,70000,41"
  })
  void treeAtATileBoundary_agreesWithTheRfc(int oldSize, int size, int index) {
    agreesWithTheRfc(oldSize, size, index);
  }

  private static void agreesWithTheRfc(int oldSize, int size, int index) {
    MemoryLog stored = MemoryLog.of(oldSize);
    Checkpoint old = stored.checkpoint();
    stored.tree = TreeBuilder.resume(stored.read());
    byte[] root = stored.growTo(size).root();
    TiledLog log = stored.read();

    assertThat(root).isEqualTo(NaiveTree.hash(0, size));
    assertThat(log.entry(index)).isEqualTo(MemoryLog.entry(index));
    assertThat(log.inclusionProof(index)).containsExactlyElementsOf(NaiveTree.path(index, 0, size));
    assertThat(log.consistencyProof(oldSize))
        .containsExactlyElementsOf(NaiveTree.subproof(oldSize, 0, size, true));
    assertThat(stored.files.values())
        .as("no tile is handed over twice")
        .allMatch(v -> v.size() == 1);
    Merkle.verifyInclusion(
        index, size, Merkle.leafHash(log.entry(index)), log.inclusionProof(index), root);
    log.verifyExtends(old);
    assertThatThrownBy(() -> log.verifyExtends(new Checkpoint(old.origin(), oldSize, new byte[32])))
        .hasMessageContaining("does not extend");
  }

  @Test
  void emptyLog_hasTheEmptyRootAndNoTiles() {
    MemoryLog stored = MemoryLog.of(0);
    assertThat(TreeBuilder.resume(stored.read()).root()).isEqualTo(NaiveTree.hash(0, 0));
    assertThat(stored.files).isEmpty();
    assertThatThrownBy(() -> stored.read().entry(0)).isInstanceOf(IntegrityException.class);
  }

  @Test
  void treeOf70000_hasTheTilesThatTheSpecificationLists() {
    assertThat(MemoryLog.of(70_000).files.keySet())
        .contains("tile/0/272", "tile/0/273.p/112", "tile/entries/273.p/112")
        .contains("tile/1/000", "tile/1/001.p/17", "tile/2/000.p/1")
        .hasSize(2 * 274 + 3);
    assertThat(TileId.parse("tile/0/x001/x234/067.p/8")).isEqualTo(new TileId(0, 1_234_067, 8));
  }

  @Test
  void anyFileChangedCutOrMissing_failsTheAudit() {
    MemoryLog stored = MemoryLog.of(600);
    assertThat(stored.files).hasSize(7);
    for (List<byte[]> versions : stored.files.values()) {
      byte[] good = versions.get(0);
      for (List<byte[]> bad :
          List.of(
              List.of(flipped(good)),
              List.of(Arrays.copyOf(good, good.length - 1)),
              List.of(Arrays.copyOf(good, good.length + 2)),
              List.<byte[]>of())) {
        versions.clear();
        versions.addAll(bad);
        assertThatThrownBy(() -> stored.read().verifyAll(done -> {}))
            .isInstanceOf(IntegrityException.class);
      }
      versions.add(good);
    }
  }

  @Test
  void wrongVersionsAroundEveryTile_areSkipped() {
    MemoryLog stored = MemoryLog.of(600);
    for (List<byte[]> versions : stored.files.values()) {
      versions.addAll(0, List.of(flipped(versions.get(0)), new byte[3]));
      versions.add(new byte[0]);
    }
    List<Long> seen = new ArrayList<>();
    stored
        .read()
        .forEach(
            250,
            599,
            (entry, index) -> {
              assertThat(entry).isEqualTo(MemoryLog.entry(index));
              seen.add(index);
            });
    assertThat(seen).isEqualTo(LongStream.range(250, 599).boxed().toList());
  }

  @Test
  void partialTilesDeleted_fullOnesServeAnOldCheckpoint() {
    MemoryLog stored = MemoryLog.of(100);
    Checkpoint old = stored.checkpoint();
    stored.growTo(256);
    stored.files.keySet().removeIf(path -> path.contains(".p/"));

    TiledLog log = new TiledLog(stored, old);
    assertThat(log.entry(99)).isEqualTo(MemoryLog.entry(99));
    assertThat(TreeBuilder.resume(log).root()).isEqualTo(old.root());
    assertThatThrownBy(() -> log.entry(100)).isInstanceOf(IntegrityException.class);
  }

  @Test
  void entryOverTheLimit_isRefusedAndLeavesTheTreeUsable() {
    MemoryLog stored = new MemoryLog();
    assertThatThrownBy(() -> stored.append("x".repeat(65_536))).hasMessageContaining("65535");
    stored.append("x".repeat(65_535));
    stored.append("");
    assertThat(stored.read().entry(0)).hasSize(65_535);
    assertThat(stored.read().entry(1)).isEmpty();
  }

  @Test
  void manyThreadsOnMoreTilesThanTheCacheHolds_allGetValidProofs() {
    TiledLog log = MemoryLog.of(100_000).read();
    LongStream.range(0, 2000)
        .parallel()
        .map(i -> i * 7919 % 100_000)
        .forEach(
            i ->
                Merkle.verifyInclusion(
                    i,
                    100_000,
                    Merkle.leafHash(log.entry(i)),
                    log.inclusionProof(i),
                    log.checkpoint().root()));
  }

  private static byte[] flipped(byte[] bytes) {
    byte[] copy = bytes.clone();
    copy[copy.length - 1] ^= 1;
    return copy;
  }
}
