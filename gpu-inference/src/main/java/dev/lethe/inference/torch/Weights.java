package dev.lethe.inference.torch;

import ai.djl.ndarray.NDArray;
import ai.djl.ndarray.NDManager;
import com.fasterxml.jackson.databind.JsonNode;
import dev.lethe.inference.hub.ModelFiles;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A model's tensors by name, or those under a prefix. Each is read when it is asked for. */
public final class Weights {
  private static final String WHOLE = "model.safetensors";
  private static final String SHARDS = "model.safetensors.index.json";

  private final ModelFiles files;
  private final Map<String, Safetensors.Tensor> tensors;
  private final NDManager manager;
  private final Precision precision;
  private final String prefix;

  private Weights(
      ModelFiles files,
      Map<String, Safetensors.Tensor> tensors,
      NDManager manager,
      Precision precision,
      String prefix) {
    this.files = files;
    this.tensors = tensors;
    this.manager = manager;
    this.precision = precision;
    this.prefix = prefix;
  }

  /** Opens a model's weights, whose tensors will belong to the manager. */
  public static Weights open(ModelFiles files, NDManager manager, Precision precision) {
    List<String> parts = List.of(WHOLE);
    if (files.find(WHOLE).isEmpty()) {
      parts =
          files
              .optionalJson(SHARDS)
              .path("weight_map")
              .valueStream()
              .map(JsonNode::asText)
              .distinct()
              .toList();
    }
    if (parts.isEmpty()) {
      throw files.unusable("it has no " + WHOLE + ", and pickled weights are not read");
    }
    Map<String, Safetensors.Tensor> tensors = new HashMap<>();
    for (String part : parts) {
      try {
        tensors.putAll(Safetensors.index(files.get(part)));
      } catch (IOException e) {
        throw files.unusable(files.get(part) + ": " + e.getMessage());
      }
    }
    return new Weights(files, tensors, manager, precision, "");
  }

  public Weights under(String name) {
    return new Weights(files, tensors, manager, precision, prefix + name + ".");
  }

  public Precision precision() {
    return precision;
  }

  public boolean has(String name) {
    return tensors.containsKey(prefix + name);
  }

  public boolean hasUnder(String name) {
    return tensors.keySet().stream().anyMatch(key -> key.startsWith(prefix + name + "."));
  }

  /** Returns the parts {@code name.0}, {@code name.1} and so on. There is at least one. */
  public List<Weights> list(String name) {
    return IntStream.iterate(0, i -> i == 0 || hasUnder(name + "." + i), i -> i + 1)
        .mapToObj(i -> under(name + "." + i))
        .toList();
  }

  /** Reads a tensor under the first of its names that exists. */
  public NDArray get(String... names) {
    String name = prefix + Stream.of(names).filter(this::has).findFirst().orElse(names[0]);
    Safetensors.Tensor tensor = tensors.get(name);
    if (tensor == null) {
      throw files.unusable("its weights lack " + name);
    }
    try {
      return Torch.consume(tensor.read(manager), precision::narrow);
    } catch (IOException e) {
      throw files.unusable("the tensor " + name + ": " + e.getMessage());
    }
  }
}
