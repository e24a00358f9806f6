package dev.lethe.inference.torch;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDList;
import ai.djl.pytorch.engine.PtNDManager;
import ai.djl.pytorch.engine.PtSymbolBlock;
import ai.djl.pytorch.jni.IValueUtils;
import ai.djl.pytorch.jni.JniUtils;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/**
 * Makes bfloat16 tensors. DJL has no name for that type, but passes such tensors from one operation
 * to the next, so the one cast is a TorchScript module that libtorch interprets.
 */
final class Bfloat16 {
  // 15 is libtorch's number for bfloat16.
  private static final String CODE =
      """
      class Cast(Module):
        __parameters__ = []
        __buffers__ = []
        training : bool
        def forward(self: __torch__.Cast, x: Tensor) -> Tensor:
          return torch.to(x, 15)
      """;

  // A module's archive holds two pickles: the object, with training=False, and an empty tuple.
  private static final Map<String, String> ARCHIVE =
      Map.of(
          "cast/version", "3\n",
          "cast/code/__torch__.py", CODE,
          "cast/data.pkl", "\200\2c__torch__\nCast\n)\201}(X\10\0\0\0training\211ub.",
          "cast/constants.pkl", "\200\2).");

  private static final PtSymbolBlock MODULE = load();

  private Bfloat16() {}

  static NDArray cast(NDArray array) {
    JniUtils.setGraphExecutorOptimize(false);
    // In training mode, since the other makes tensors that no gradient may pass through.
    return IValueUtils.forward(MODULE, new NDList(array), true).head();
  }

  private static PtSymbolBlock load() {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      try (ZipOutputStream zip = new ZipOutputStream(bytes)) {
        for (Map.Entry<String, String> file : ARCHIVE.entrySet()) {
          zip.putNextEntry(new ZipEntry(file.getKey()));
          zip.write(file.getValue().getBytes(ISO_8859_1));
        }
      }
      return JniUtils.loadModule(
          (PtNDManager) Torch.newManager(),
          new ByteArrayInputStream(bytes.toByteArray()),
          false,
          false);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
