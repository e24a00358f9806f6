package dev.lethe.core.note;

import dev.lethe.core.IntegrityException;
import java.util.Base64;

/** Padded RFC 4648 base64 with one spelling per value, so that no changed character passes. */
public final class StrictBase64 {
  private StrictBase64() {}

  public static String encode(byte[] bytes) {
    return Base64.getEncoder().encodeToString(bytes);
  }

  /** Decodes the text, or fails with a message about {@code what} that does not quote it. */
  public static byte[] decode(String text, String what) {
    byte[] bytes;
    try {
      bytes = Base64.getDecoder().decode(text);
    } catch (IllegalArgumentException e) {
      throw new IntegrityException(what + " is not base64", e);
    }
    if (!encode(bytes).equals(text)) {
      throw new IntegrityException(what + " is not canonical base64");
    }
    return bytes;
  }
}
