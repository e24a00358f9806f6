package dev.lethe.qr;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.zxing.WriterException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** PagesTest reads a real printout with this code in a browser. Here it gets many more codes. */
class ScannerTest {
  private static final String BASE45 = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ $%*+-./:";
  private static final int SIDE = 900;
  private static final int GAP_MODULES = 12;

  @Test
  void aDenseCodeAmongOthers_isReadFromOneFrame() throws WriterException {
    List<Integer> missed = new ArrayList<>();
    for (int seed = 0; seed < 30; seed++) {
      Random random = new Random(seed * 7919L);
      StringBuilder text = new StringBuilder();
      random
          .ints(500 + random.nextInt(230), 0, BASE45.length())
          .forEach(digit -> text.append(BASE45.charAt(digit)));

      List<String> read = Scanner.read(frame(Qr.zxingWrite(text.toString()), random), SIDE, SIDE);

      assertThat(read).allMatch(text.toString()::equals);
      if (read.isEmpty()) {
        missed.add(seed);
      }
    }
    assertThat(missed).isEmpty();
  }

  @Test
  void noiseOrABlankPicture_givesNothing() {
    byte[] noise = new byte[SIDE * SIDE];
    new Random(1).nextBytes(noise);

    assertThat(Scanner.read(noise, SIDE, SIDE)).isEmpty();
    assertThat(Scanner.read(new byte[4], 2, 2)).isEmpty();
  }

  /** Looks at a sheet tiled with the code: turned, tilted, blurred, in uneven light, with noise. */
  private static byte[] frame(String[] code, Random random) {
    double turn = random.nextDouble(2 * Math.PI);
    double cos = Math.cos(turn);
    double sin = Math.sin(turn);
    double tiltX = random.nextDouble(-0.2, 0.2);
    double tiltY = random.nextDouble(-0.2, 0.2);
    double modulesAcross = random.nextDouble(150, 190);
    byte[] grey = new byte[SIDE * SIDE];
    for (int i = 0; i < grey.length; i++) {
      double u = (i % SIDE - SIDE / 2.0) / SIDE;
      double v = (Math.floorDiv(i, SIDE) - SIDE / 2.0) / SIDE;
      double scale = modulesAcross / (1 + tiltX * u + tiltY * v);
      double x = (u * cos - v * sin) * scale + code.length / 2.0;
      double y = (u * sin + v * cos) * scale + code.length / 2.0;
      int white =
          white(code, x - 0.15, y - 0.15)
              + white(code, x + 0.15, y - 0.15)
              + white(code, x - 0.15, y + 0.15)
              + white(code, x + 0.15, y + 0.15);
      grey[i] = (byte) ((int) ((45 + 40 * white) * (0.9 + 0.25 * u)) + random.nextInt(16));
    }
    return grey;
  }

  private static int white(String[] code, double x, double y) {
    int column = Math.floorMod((int) Math.floor(x), code.length + GAP_MODULES);
    int row = Math.floorMod((int) Math.floor(y), code.length + GAP_MODULES);
    return row < code.length && column < code.length && code[row].charAt(column) == '1' ? 0 : 1;
  }
}
