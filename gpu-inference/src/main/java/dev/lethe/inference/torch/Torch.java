package dev.lethe.inference.torch;

import ai.djl.engine.Engine;
import ai.djl.engine.EngineException;
import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import ai.djl.ndarray.types.SparseFormat;
import ai.djl.nn.core.Embedding;
import ai.djl.pytorch.engine.PtNDArray;
import ai.djl.pytorch.jni.JniUtils;
import dev.lethe.core.LetheException;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Starts the engine, on CUDA if its build and a GPU are present.
 *
 * <p>Each operation runs on its caller's thread, and callers run batches side by side. Results then
 * do not depend on the number of cores, and no thread spins while Flink's tasks wait for one.
 */
public final class Torch {
  private Torch() {}

  /** Returns an owner of tensors. Call it before any other use of DJL. */
  public static NDManager newManager() {
    // Otherwise DJL asks EC2's metadata service who it is, and reports that to its makers.
    System.setProperty("ai.djl.offline", "true");
    System.setProperty("OPT_OUT_TRACKING", "true");
    System.getProperties().putIfAbsent("ai.djl.pytorch.num_threads", "1");
    try {
      return Engine.getEngine("PyTorch").newBaseManager();
    } catch (EngineException e) {
      throw new LetheException(
          "PyTorch's native library did not load. It exists for Linux on x86-64 and arm64, and for macOS on arm64: "
              + e.getCause(),
          e);
    }
  }

  /** Returns an owner for the tensors of one piece of work on this thread. */
  public static NDManager scratch(NDManager parent) {
    // A thread takes on the process's thread count when it first asks for it.
    JniUtils.getNumThreads();
    return parent.newSubManager();
  }

  /** Applies a function, then frees its input and everything it made on the way. */
  public static NDArray consume(NDArray input, UnaryOperator<NDArray> function) {
    NDManager outer = input.getManager();
    try (NDManager inner = outer.newSubManager()) {
      input.attach(inner);
      NDArray output = function.apply(input);
      output.attach(outer);
      return output;
    }
  }

  /** Looks up rows of a table. The result belongs to the indexes' manager. */
  public static NDArray rows(NDArray table, NDArray indexes) {
    return Embedding.embedding(indexes, table, SparseFormat.DENSE).head();
  }

  /** Copies a matrix to the heap. */
  public static List<float[]> toRows(NDArray matrix) {
    float[] all = matrix.toFloatArray();
    int width = (int) matrix.getShape().get(1);
    return IntStream.range(0, all.length / width)
        .mapToObj(row -> Arrays.copyOfRange(all, row * width, (row + 1) * width))
        .toList();
  }

  public static NDArray matrix(NDManager manager, List<float[]> rows) {
    return manager.create(rows.toArray(float[][]::new));
  }

  /** Lets this thread's operations be differentiated, if their inputs ask for it. */
  public static void recordGradients() {
    JniUtils.setGradMode(true);
  }

  /** Differentiates {@code output · direction}. DJL's own collector serves one thread at a time. */
  public static void backward(NDArray output, NDArray direction) {
    JniUtils.backward((PtNDArray) output, (PtNDArray) direction, false, false);
  }
}
