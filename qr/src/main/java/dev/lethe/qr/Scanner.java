package dev.lethe.qr;

import com.google.zxing.DecodeHintType;
import com.google.zxing.NotFoundException;
import com.google.zxing.PlanarYUVLuminanceSource;
import com.google.zxing.ReaderException;
import com.google.zxing.common.BitMatrix;
import com.google.zxing.common.GridSampler;
import com.google.zxing.common.HybridBinarizer;
import com.google.zxing.multi.qrcode.detector.MultiFinderPatternFinder;
import com.google.zxing.qrcode.decoder.Decoder;
import com.google.zxing.qrcode.detector.FinderPattern;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Reads the codes in a picture. ZXing finds their finder patterns and decodes their modules. Its
 * own step between the two reads a dense code only if the camera faces it almost squarely, so
 * {@link Corners} takes that step's place.
 */
final class Scanner {
  /** Bounds the triples that are tried. A full sheet has 36. */
  private static final int MOST_FINDERS = 120;

  private Scanner() {}

  /** Takes a picture of one byte a pixel. */
  static List<String> read(byte[] grey, int width, int height) {
    byte[] smooth = blurred(blurred(grey, 1), width);
    var source = new PlanarYUVLuminanceSource(smooth, width, height, 0, 0, width, height, false);
    List<String> texts = new ArrayList<>();
    BitMatrix image;
    try {
      image = new HybridBinarizer(source).getBlackMatrix();
    } catch (NotFoundException blank) {
      return texts;
    }
    List<FinderPattern> finders = finders(image);
    for (int i = 0; i < finders.size(); i++) {
      for (int j = 0; j < i; j++) {
        for (int k = 0; k < j; k++) {
          FinderPattern[] three = {finders.get(i), finders.get(j), finders.get(k)};
          if (alike(three[0], three[1]) && alike(three[0], three[2])) {
            decode(image, new Corners(image, three), texts);
          }
        }
      }
    }
    return texts;
  }

  /**
   * Mixes each pixel with its neighbours {@code apart} before and after it. Noise otherwise leaves
   * specks along soft edges, and one speck hides a finder pattern.
   */
  private static byte[] blurred(byte[] grey, int apart) {
    byte[] mixed = grey.clone();
    for (int i = apart; i < grey.length - apart; i++) {
      mixed[i] =
          (byte) (((grey[i - apart] & 0xFF) + (grey[i] & 0xFF) + (grey[i + apart] & 0xFF)) / 3);
    }
    return mixed;
  }

  private static List<FinderPattern> finders(BitMatrix image) {
    List<FinderPattern> found = new ArrayList<>();
    try {
      new MultiFinderPatternFinder(image, point -> found.add((FinderPattern) point))
          .findMulti(Map.of(DecodeHintType.TRY_HARDER, true));
    } catch (NotFoundException noTriple) {
      // It has reported each pattern by now, and its choice among them is not needed.
    }
    return found.subList(0, Math.min(found.size(), MOST_FINDERS));
  }

  private static boolean alike(FinderPattern one, FinderPattern other) {
    return Corners.near(one.getEstimatedModuleSize(), other.getEstimatedModuleSize());
  }

  private static void decode(BitMatrix image, Corners corners, List<String> texts) {
    for (Corners.Grid grid : corners.grids()) {
      try {
        BitMatrix modules =
            GridSampler.getInstance()
                .sampleGrid(image, grid.modules(), grid.modules(), grid.transform());
        texts.add(new Decoder().decode(modules).getText());
        return;
      } catch (ReaderException wrongGrid) {
        // The error correction has refused this one. The next may fit.
      }
    }
  }
}
