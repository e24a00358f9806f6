package dev.lethe.core.merkle;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.lethe.core.IntegrityException;
import dev.lethe.core.note.Checkpoint;
import dev.lethe.core.note.VerifierKey;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The test data of transparency-dev's merkle and tessera projects. */
@Tag("outside")
class PublicVectorsTest {
  private static final List<VerifierKey> KEYS =
      VerifierKey.parseAll(
          "example.com/log/testdata+33d7b496+AeHTu4Q3hEIMHNqc6fASMsq3rKNx280NI+oO5xCFkkSx");

  private static Path vectors(String part) {
    Path folder = Path.of(System.getProperty("lethe.vectors", "../../shared/vectors"), part);
    assertThat(folder).as("the public test vectors; set -Dlethe.vectors=FOLDER").isDirectory();
    return folder;
  }

  static List<Path> proofs() throws IOException {
    try (Stream<Path> files = Files.walk(vectors("merkle"))) {
      return files.filter(file -> file.toString().endsWith(".json")).sorted().toList();
    }
  }

  @ParameterizedTest
  @MethodSource("proofs")
  void proof_getsThePublishedAnswer(Path file) throws IOException {
    JsonNode vector = new ObjectMapper().readTree(file.toFile());
    if (vector.required("wantErr").booleanValue()) {
      assertThatThrownBy(() -> verify(vector)).isInstanceOf(IntegrityException.class);
    } else {
      verify(vector);
    }
  }

  @Test
  void tesseraLog_passesTheAudit() {
    assertThat(LogAudit.verify(vectors("tiled-log").toString(), KEYS, (done, all) -> {}).size())
        .isEqualTo(15);
  }

  @Test
  void tesseraLog_rebuiltEntryByEntry_hasTheSameRootsAndFiles() throws IOException {
    Path folder = vectors("tiled-log");
    TreeBuilder tree = TreeBuilder.empty();
    List<Checkpoint> earlier = new ArrayList<>();
    for (int size = 0; size <= 15; size++) {
      Checkpoint signed =
          Checkpoint.verify(Files.readString(folder.resolve("checkpoint." + size)), KEYS);
      TiledLog log = new TiledLog(new FolderSource(folder), signed);
      log.forEach(tree.size(), size, (entry, index) -> tree.append(entry, full -> {}));

      assertThat(new Checkpoint(signed.origin(), size, tree.root())).isEqualTo(signed);
      assertThat(tree.partialTiles())
          .hasSize(size == 0 ? 0 : 2)
          .allSatisfy(
              tile -> assertThat(folder.resolve(tile.path())).hasBinaryContent(tile.bytes()));
      earlier.forEach(log::verifyExtends);
      earlier.add(signed);
    }
  }

  private static void verify(JsonNode vector) {
    List<byte[]> proof = new ArrayList<>();
    vector.required("proof").forEach(hash -> proof.add(bytes(hash)));
    if (vector.has("leafIdx")) {
      Merkle.verifyInclusion(
          vector.required("leafIdx").longValue(),
          vector.required("treeSize").longValue(),
          bytes(vector.required("leafHash")),
          proof,
          bytes(vector.required("root")));
    } else {
      Merkle.verifyConsistency(
          vector.required("size1").longValue(),
          bytes(vector.required("root1")),
          vector.required("size2").longValue(),
          bytes(vector.required("root2")),
          proof);
    }
  }

  private static byte[] bytes(JsonNode base64) {
    return Base64.getDecoder().decode(base64.asText(""));
  }
}
