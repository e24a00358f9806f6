package dev.lethe.inference.torch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import ai.djl.ndarray.NDManager;
import dev.lethe.core.LetheException;
import dev.lethe.inference.TinyModels;
import dev.lethe.inference.hub.ModelFiles;
import dev.lethe.inference.hub.Progress;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WeightsTest {
  @TempDir Path dir;

  @ParameterizedTest
  @CsvSource({"F32, 0000c03f000020c1", "F16, 003e00c9", "BF16, c03f20c1"})
  void eachFloatType_isReadFromAShard(String type, String hex) throws IOException {
    write("part-1.safetensors", type, "[1,2]", hex.length() / 2, hex);
    TinyModels.json(
        dir, "model.safetensors.index.json", "{'weight_map':{'t':'part-1.safetensors'}}");
    assertThat(read(Precision.FLOAT32)).containsExactly(1.5f, -10f);
  }

  @Test
  void bfloat16_keepsEightBits() throws IOException {
    write("model.safetensors", "F32", "[1]", 4, "db0f4940");
    assertThat(read(Precision.BFLOAT16)).containsExactly(3.140625f);
  }

  @ParameterizedTest
  @CsvSource({
    "F32, [2], 8, cut short",
    "F32, [9], 4, does not match",
    "F32, [-1], 4, does not match",
    "I32, [1], 4, its type is I32"
  })
  void aDamagedFile_isRefusedBeforeNativeCodeReadsIt(
      String type, String shape, int bytes, String cause) throws IOException {
    write("model.safetensors", type, shape, bytes, "00000000");
    assertThatThrownBy(() -> read(Precision.FLOAT32))
        .isInstanceOf(LetheException.class)
        .hasMessageContaining(cause);
  }

  private void write(String file, String type, String shape, int bytes, String hex)
      throws IOException {
    String header =
        "{'__metadata__':{'format':'pt'},'t':{'dtype':'%s','shape':%s,'data_offsets':[0,%d]}}"
            .formatted(type, shape, bytes);
    Files.write(dir.resolve(file), TinyModels.safetensors(header, HexFormat.of().parseHex(hex)));
  }

  private float[] read(Precision precision) {
    try (NDManager manager = Torch.newManager()) {
      return precision
          .widen(
              Weights.open(ModelFiles.open(dir.toString(), Progress.NONE), manager, precision)
                  .get("t"))
          .toFloatArray();
    }
  }
}
