package dev.lethe.cli.pages;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Page;
import java.awt.image.BufferedImage;
import java.awt.image.Raster;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import javax.imageio.ImageIO;

/** A page printed on one sheet of A4, and what a simulated camera sees of it. */
final class Printout {
  private static final int DOTS_PER_INCH = 300;
  private static final double DOTS_PER_MM = DOTS_PER_INCH / 25.4;

  private static final int FRAMES_PER_VIEW = 5;

  private final Raster sheet;

  /** Prints to {@code name.pdf} beside the screenshots. */
  Printout(Page page, String name) throws IOException, InterruptedException {
    Path pdf = Path.of("target", "screenshots", name + ".pdf");
    page.pdf(new Page.PdfOptions().setFormat("A4").setPath(pdf));
    String stem = pdf.resolveSibling(name).toString();
    Path second = Path.of(stem + "-2.png");
    Files.deleteIfExists(second);
    Process poppler =
        new ProcessBuilder(
                "pdftoppm", "-gray", "-png", "-r", "" + DOTS_PER_INCH, pdf.toString(), stem)
            .redirectErrorStream(true)
            .start();
    assertThat(poppler.waitFor()).as("pdftoppm's exit status").isZero();
    assertThat(second).as("a second sheet").doesNotExist();
    sheet = ImageIO.read(new File(stem + "-1.png")).getRaster();
  }

  /** Returns a JPEG of 12 megapixels that shows the whole sheet. Each take is a little closer. */
  byte[] photo(int take) throws IOException {
    return view(105, 148, 250 - 7 * take, 3000, 4000);
  }

  /** Returns a JPEG as a video frame has it, of the 11 centimetres around a point. */
  byte[] closeUp(double xMm, double yMm) throws IOException {
    return view(xMm, yMm, 110, 1080, 1080);
  }

  /** Returns the frames of a hand-held camera that hovers over each of six codes in turn. */
  byte[] film() throws IOException {
    ByteArrayOutputStream frames = new ByteArrayOutputStream();
    for (int y = 165; y <= 235; y += 70) {
      for (int x = 45; x <= 165; x += 60) {
        for (int shake = -1; shake <= 1; shake++) {
          byte[] frame = view(x + 2 * shake, y - shake, 105 + 6 * shake, 1080, 1080);
          for (int held = 0; held < FRAMES_PER_VIEW; held++) {
            frames.write(frame);
          }
        }
      }
    }
    return frames.toByteArray();
  }

  /** Looks from an angle, turned, a little out of focus, in uneven light and with noise. */
  private byte[] view(double xMm, double yMm, double acrossMm, int width, int height)
      throws IOException {
    BufferedImage image = new BufferedImage(width, height, BufferedImage.TYPE_BYTE_GRAY);
    Random noise = new Random(1);
    double cos = Math.cos(0.06);
    double sin = Math.sin(0.06);
    int[] row = new int[width];
    for (int y = 0; y < height; y++) {
      for (int x = 0; x < width; x++) {
        double u = (x - width / 2.0) / width;
        double v = (y - height / 2.0) / width;
        double scale = acrossMm / (1 + 0.2 * v + 0.08 * u);
        double white =
            whiteAround(xMm + (u * cos - v * sin) * scale, yMm + (u * sin + v * cos) * scale);
        row[x] = (int) ((45 + 160 * white) * (0.9 + 0.25 * u)) + noise.nextInt(16);
      }
      image.getRaster().setSamples(0, y, width, 1, 0, row);
    }
    ByteArrayOutputStream jpeg = new ByteArrayOutputStream();
    ImageIO.write(image, "jpeg", jpeg);
    return jpeg.toByteArray();
  }

  private double whiteAround(double xMm, double yMm) {
    int x = (int) (xMm * DOTS_PER_MM);
    int y = (int) (yMm * DOTS_PER_MM);
    if (x < 1 || y < 1 || x >= sheet.getWidth() - 1 || y >= sheet.getHeight() - 1) {
      return 0.2;
    }
    int sum =
        sheet.getSample(x - 1, y - 1, 0)
            + sheet.getSample(x + 1, y - 1, 0)
            + sheet.getSample(x - 1, y + 1, 0)
            + sheet.getSample(x + 1, y + 1, 0);
    return sum / (4 * 255.0);
  }
}
