package dev.lethe.qr;

import com.google.zxing.WriterException;
import com.google.zxing.qrcode.decoder.ErrorCorrectionLevel;
import com.google.zxing.qrcode.encoder.ByteMatrix;
import com.google.zxing.qrcode.encoder.Encoder;
import org.teavm.jso.JSExport;
import org.teavm.jso.typedarrays.Int8Array;

/** The two functions that {@code zxing.js} makes global. */
public final class Qr {
  private Qr() {}

  /** Returns the code's rows, with "1" for each dark module. */
  @JSExport
  public static String[] zxingWrite(String text) throws WriterException {
    ByteMatrix matrix = Encoder.encode(text, ErrorCorrectionLevel.M).getMatrix();
    String[] rows = new String[matrix.getHeight()];
    for (int y = 0; y < rows.length; y++) {
      StringBuilder row = new StringBuilder();
      for (byte module : matrix.getArray()[y]) {
        row.append(module);
      }
      rows[y] = row.toString();
    }
    return rows;
  }

  /** Returns the text of each code found in a picture of one byte a pixel. */
  @JSExport
  public static String[] zxingRead(Int8Array grey, int width, int height) {
    return Scanner.read(grey.copyToJavaArray(), width, height).toArray(new String[0]);
  }
}
