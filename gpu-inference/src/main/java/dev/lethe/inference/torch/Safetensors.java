package dev.lethe.inference.torch;

import static java.nio.charset.StandardCharsets.UTF_8;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.nio.ShortBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;

/**
 * Reads the safetensors format: the length of a JSON header, the header, then the tensors' bytes.
 * DJL's reader takes a whole file onto the heap, and aborts the process on bfloat16.
 */
final class Safetensors {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final long MAX_HEADER_BYTES = 100_000_000;

  private Safetensors() {}

  /** Where one tensor lies. */
  record Tensor(Path file, String type, long[] shape, long offset, long bytes) {
    /** Reads it as float32. */
    NDArray read(NDManager manager) throws IOException {
      int width = type.equals("F32") ? Float.BYTES : Short.BYTES;
      if (!type.matches("F32|F16|BF16")) {
        throw new IOException("its type is " + type + ", not F32, F16 or BF16");
      }
      if (bytes > Integer.MAX_VALUE / (Float.BYTES / width)
          || Arrays.stream(shape).anyMatch(size -> size <= 0)
          || Arrays.stream(shape).asDoubleStream().reduce(width, (a, b) -> a * b) != bytes) {
        throw new IOException("its shape does not match its size, or it is over 2 GiB");
      }
      try (FileChannel channel = FileChannel.open(file)) {
        ByteBuffer data = map(channel, offset, bytes);
        boolean brain = type.equals("BF16");
        DataType stored = type.equals("F16") ? DataType.FLOAT16 : DataType.FLOAT32;
        try (NDArray view =
            manager.create(brain ? widen(data.asShortBuffer()) : data, new Shape(shape), stored)) {
          return stored == DataType.FLOAT32
              ? view.duplicate()
              : view.toType(DataType.FLOAT32, false);
        }
      }
    }
  }

  static Map<String, Tensor> index(Path file) throws IOException {
    try (FileChannel channel = FileChannel.open(file)) {
      long length = channel.size() < Long.BYTES ? 0 : map(channel, 0, Long.BYTES).getLong();
      long start = Long.BYTES + length;
      if (length <= 0 || length > MAX_HEADER_BYTES || start > channel.size()) {
        throw new IOException("it is not a safetensors file");
      }
      JsonNode header = JSON.readTree(UTF_8.decode(map(channel, Long.BYTES, length)).toString());
      Map<String, Tensor> tensors = new HashMap<>();
      for (Map.Entry<String, JsonNode> entry : header.properties()) {
        JsonNode tensor = entry.getValue();
        long from = tensor.path("data_offsets").path(0).asLong();
        long to = tensor.path("data_offsets").path(1).asLong();
        if (from < 0 || to < from || to > channel.size() - start) {
          throw new IOException("it is cut short");
        }
        long[] shape = tensor.path("shape").valueStream().mapToLong(JsonNode::asLong).toArray();
        tensors.put(
            entry.getKey(),
            new Tensor(file, tensor.path("dtype").asText(), shape, start + from, to - from));
      }
      return tensors;
    }
  }

  private static ByteBuffer map(FileChannel channel, long offset, long bytes) throws IOException {
    return channel.map(FileChannel.MapMode.READ_ONLY, offset, bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** A bfloat16 is the upper half of a float32. */
  private static FloatBuffer widen(ShortBuffer halves) {
    FloatBuffer floats = FloatBuffer.allocate(halves.remaining());
    while (halves.hasRemaining()) {
      floats.put(Float.intBitsToFloat(halves.get() << Short.SIZE));
    }
    return floats.flip();
  }
}
