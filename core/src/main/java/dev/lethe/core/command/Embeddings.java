package dev.lethe.core.command;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.io.NumberInput;
import com.fasterxml.jackson.core.io.NumberOutput;
import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Base64;

/** Moves embeddings between JSON and little-endian float32. */
public final class Embeddings {
  private static final VarHandle BITS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);
  private static final int EXPONENT = 0x7f800000;
  private static final int MAX_BYTES = Limits.DIMENSIONS * Float.BYTES;

  private Embeddings() {}

  /** Reads the value that the parser stands on. */
  public static byte[] read(JsonParser in) throws IOException {
    return switch (in.currentToken()) {
      case START_ARRAY -> check(readNumbers(in));
      case VALUE_STRING -> check(readBase64(in.getText()));
      default -> throw invalid("must be an array of numbers, or base64 of little-endian float32");
    };
  }

  static byte[] check(byte[] embedding) {
    if (embedding.length == 0) {
      throw new Rejection(Reason.EMPTY_FIELD, "'embedding' is empty");
    }
    if (embedding.length > MAX_BYTES) {
      throw tooLarge();
    }
    if (embedding.length % Float.BYTES != 0) {
      throw invalid("has " + embedding.length + " bytes, which is no whole number of float32");
    }
    for (int at = 0; at < embedding.length; at += Float.BYTES) {
      if (((int) BITS.get(embedding, at) & EXPONENT) == EXPONENT) {
        throw new Rejection(
            Reason.NOT_FINITE,
            "'embedding' is not finite at index "
                + at / Float.BYTES
                + ": NaN, Infinity, or too large for float32");
      }
    }
    return embedding;
  }

  public static void writeNumbers(byte[] embedding, JsonGenerator out) throws IOException {
    out.writeStartArray();
    for (float value : toFloats(embedding)) {
      // The shortest digits that identify the float32, which Java 17's own printer can exceed.
      out.writeNumber(NumberOutput.toString(value, true));
    }
    out.writeEndArray();
  }

  public static byte[] toBytes(float[] vector) {
    byte[] embedding = new byte[vector.length * Float.BYTES];
    ByteBuffer.wrap(embedding).order(ByteOrder.LITTLE_ENDIAN).asFloatBuffer().put(vector);
    return embedding;
  }

  public static float[] toFloats(byte[] embedding) {
    float[] vector = new float[embedding.length / Float.BYTES];
    ByteBuffer.wrap(embedding).order(ByteOrder.LITTLE_ENDIAN).asFloatBuffer().get(vector);
    return vector;
  }

  private static byte[] readNumbers(JsonParser in) throws IOException {
    byte[] embedding = new byte[1024 * Float.BYTES];
    int size = 0;
    for (JsonToken token = in.nextToken(); token != JsonToken.END_ARRAY; token = in.nextToken()) {
      if (!token.isNumeric()) {
        throw invalid("has something other than a number at index " + size / Float.BYTES);
      }
      if (size == MAX_BYTES) {
        throw tooLarge();
      }
      if (size == embedding.length) {
        embedding = Arrays.copyOf(embedding, size * 2);
      }
      // Straight from the digits: going through a double would round twice.
      float value =
          in.isNaN()
              ? Float.NaN
              : NumberInput.parseFloat(
                  in.getTextCharacters(), in.getTextOffset(), in.getTextLength(), true);
      BITS.set(embedding, size, Float.floatToRawIntBits(value));
      size += Float.BYTES;
    }
    return Arrays.copyOf(embedding, size);
  }

  private static byte[] readBase64(String text) {
    try {
      return Base64.getDecoder().decode(text);
    } catch (IllegalArgumentException e) {
      throw invalid("is a string but not standard base64");
    }
  }

  private static Rejection invalid(String cause) {
    return new Rejection(Reason.INVALID_FIELD, "'embedding' " + cause);
  }

  private static Rejection tooLarge() {
    return new Rejection(
        Reason.TOO_LARGE, "'embedding' has more than " + Limits.DIMENSIONS + " dimensions");
  }
}
