package dev.lethe.inference.vec2text;

import static org.assertj.core.api.Assertions.assertThat;

import ai.djl.ndarray.NDManager;
import dev.lethe.inference.TinyModels;
import dev.lethe.inference.hub.ModelFiles;
import dev.lethe.inference.hub.Progress;
import dev.lethe.inference.model.T5Decoder;
import dev.lethe.inference.torch.Torch;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CorrectorTest {
  @Test
  void theInput_isTargetHypothesisAndDifferenceBetweenEndTokensThenTheText(@TempDir Path dir)
      throws IOException {
    try (NDManager manager = Torch.newManager()) {
      Corrector corrector =
          new Corrector(
              ModelFiles.open(TinyModels.vec2text(dir).toString(), Progress.NONE), manager);
      List<float[]> plain = inputs(corrector, manager, 1, 2, 5);

      assertThat(changes(plain, inputs(corrector, manager, 3, 2, 5))).isEqualTo(".xx....xx...");
      assertThat(changes(plain, inputs(corrector, manager, 1, 3, 5))).isEqualTo("....xx.xx...");
      assertThat(changes(plain, inputs(corrector, manager, 2, 3, 5))).isEqualTo(".xx.xx......");
      assertThat(changes(plain, inputs(corrector, manager, 1, 2, 6))).isEqualTo("..........x.");
      assertThat(changes(plain, Collections.nCopies(12, plain.get(11)))).isEqualTo(".xx.xx.xx.x.");
    }
  }

  private static List<float[]> inputs(
      Corrector corrector, NDManager manager, float target, float hypothesis, int token) {
    return Torch.toRows(
        corrector
            .inputs(manager, filled(target), new int[] {token, T5Decoder.END}, filled(hypothesis))
            .squeeze(0));
  }

  private static float[] filled(float value) {
    float[] vector = new float[TinyModels.T5_WIDTH];
    Arrays.fill(vector, value);
    return vector;
  }

  private static String changes(List<float[]> a, List<float[]> b) {
    return IntStream.range(0, a.size())
        .mapToObj(i -> Arrays.equals(a.get(i), b.get(i)) ? "." : "x")
        .collect(Collectors.joining());
  }
}
