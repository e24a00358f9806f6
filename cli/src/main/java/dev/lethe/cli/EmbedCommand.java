package dev.lethe.cli;

import dev.lethe.cli.io.JsonLine;
import dev.lethe.cli.io.JsonLines;
import dev.lethe.cli.io.ModelProgress;
import dev.lethe.cli.io.Output;
import dev.lethe.cli.io.ProgressBar;
import dev.lethe.core.command.Embeddings;
import dev.lethe.core.command.Json;
import dev.lethe.inference.Embedder;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Callable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code lethe embed}. */
@CommandLine.Command(
    name = "embed",
    header = "Add a vector to each JSON line that has text.",
    description = {
      "Sets `embedding` and `model`, and copies everything else. The model is downloaded once.",
      "Exits with 1 if a line was rejected; the other lines are still printed."
    })
final class EmbedCommand implements Callable<Integer> {
  private static final int LINES_PER_BATCH = 256;

  @Parameters(paramLabel = "FILE", description = "JSON lines, or - for standard input.")
  Path file;

  @Option(
      names = "--model",
      paramLabel = "NAME_OR_DIR",
      description = "A name on Hugging Face, or a folder. Default: ${DEFAULT-VALUE}.")
  String model = Embedder.DEFAULT_MODEL;

  @Option(
      names = "--bare",
      description =
          "Average the encoder's tokens, with no dense layer or normalisation, as Vec2Text expects.")
  boolean bare;

  @Override
  public Integer call() throws IOException {
    try (JsonLines lines = new JsonLines(file);
        ModelProgress progress = new ModelProgress();
        Embedder embedder =
            bare ? Embedder.loadBare(model, progress) : Embedder.load(model, progress);
        ProgressBar bar = new ProgressBar("lines")) {
      List<JsonLine> batch = new ArrayList<>();
      JsonLine line;
      while ((line = lines.next(next -> next.string("text"))) != null) {
        batch.add(line);
        if (batch.size() == LINES_PER_BATCH) {
          print(batch, embedder, bar);
          batch.clear();
          lines.showProgress(bar);
        }
      }
      print(batch, embedder, bar);
      return lines.anyRejected() ? Lethe.NO : Lethe.OK;
    }
  }

  private static void print(List<JsonLine> batch, Embedder embedder, ProgressBar bar) {
    List<String> texts =
        batch.stream().map(line -> line.string("text")).filter(Objects::nonNull).toList();
    Deque<float[]> vectors = new ArrayDeque<>(embedder.embed(texts));
    bar.clear();
    Output.lines(
        batch.stream()
            .map(
                line ->
                    line.has("text")
                        ? withVector(line, vectors.remove(), embedder.name())
                        : unchanged(line))
            .toList());
  }

  private static Json.Fields unchanged(JsonLine line) {
    return out -> line.copy(field -> true, out);
  }

  private static Json.Fields withVector(JsonLine line, float[] vector, String model) {
    return out -> {
      line.copy(field -> !field.equals("model") && !field.equals("embedding"), out);
      out.writeStringField("model", model);
      out.writeFieldName("embedding");
      Embeddings.writeNumbers(Embeddings.toBytes(vector), out);
    };
  }
}
