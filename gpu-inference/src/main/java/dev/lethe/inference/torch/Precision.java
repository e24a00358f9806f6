package dev.lethe.inference.torch;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.DataType;
import ai.djl.ndarray.types.Shape;
import ai.djl.pytorch.engine.PtNDArray;
import ai.djl.pytorch.jni.JniUtils;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The number format that a network computes in. */
public enum Precision {
  FLOAT32,
  /** Three times as fast where the CPU has instructions for it, and good for two digits. */
  BFLOAT16;

  /** Returns the fastest one for a manager's device. */
  public static Precision fastest(NDManager manager) {
    Path cpuInfo = Path.of("/proc/cpuinfo");
    if (manager.getDevice().isGpu() || !Files.isReadable(cpuInfo)) {
      return FLOAT32;
    }
    try {
      return Files.readString(cpuInfo).contains("avx512_bf16") ? BFLOAT16 : FLOAT32;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Converts from float32. */
  public NDArray narrow(NDArray array) {
    return this == FLOAT32 ? array : Bfloat16.cast(array);
  }

  /** Converts to float32. */
  public NDArray widen(NDArray array) {
    // By promotion, since DJL's conversion cuts off gradients.
    return this == FLOAT32 ? array : array.mul(array.getManager().ones(new Shape(1)));
  }

  /** Takes the softmax along the last axis, in float32. */
  public static NDArray softmax(NDArray scores) {
    return JniUtils.softmax((PtNDArray) scores, -1, DataType.FLOAT32);
  }
}
