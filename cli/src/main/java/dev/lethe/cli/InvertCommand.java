package dev.lethe.cli;

import static java.util.Objects.requireNonNullElse;

import dev.lethe.cli.io.JsonLine;
import dev.lethe.cli.io.JsonLines;
import dev.lethe.cli.io.ModelProgress;
import dev.lethe.cli.io.Output;
import dev.lethe.cli.io.ProgressBar;
import dev.lethe.core.LetheException;
import dev.lethe.inference.Budget;
import dev.lethe.inference.Embedder;
import dev.lethe.inference.Inversion;
import dev.lethe.inference.Inverter;
import dev.lethe.inference.SearchInverter;
import dev.lethe.inference.Vec2TextInverter;
import dev.lethe.inference.hub.Progress;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code lethe invert}. */
@CommandLine.Command(
    name = "invert",
    header = "Recover the text behind each vector.",
    description = {
      "For each JSON line with `embedding`, prints `line`, `id`, `recovered` and `cosine`. It never reads `text`.",
      "Exits with 1 if a line was rejected, such as a vector of another size or model."
    })
final class InvertCommand implements Callable<Integer> {
  @Parameters(paramLabel = "FILE", description = "JSON lines, or - for standard input.")
  Path file;

  @Option(
      names = "--model",
      paramLabel = "NAME_OR_DIR",
      description =
          "The embedder that made the vectors: a name on Hugging Face, or a folder. Default: "
              + Embedder.DEFAULT_MODEL
              + ", or with --vec2text "
              + Vec2TextInverter.EMBEDDER
              + ".")
  @Nullable String model;

  @Option(
      names = "--steps",
      paramLabel = "N",
      description = "The most rounds of correction for a vector.")
  @Nullable Integer steps;

  @Option(names = "--beam", paramLabel = "N", description = "Hypotheses improved side by side.")
  @Nullable Integer beam;

  @Option(
      names = "--vec2text",
      description = "Use Vec2Text's trained models instead of the search.")
  boolean vec2text;

  @Option(
      names = "--guesser",
      paramLabel = "NAME_OR_DIR",
      description = "Vec2Text's first model. Default: " + Vec2TextInverter.GUESSER + ".")
  @Nullable String guesser;

  @Option(
      names = "--corrector",
      paramLabel = "NAME_OR_DIR",
      description = "Vec2Text's second model. Default: " + Vec2TextInverter.CORRECTOR + ".")
  @Nullable String corrector;

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (!vec2text && (guesser != null || corrector != null)) {
      throw new LetheException("--guesser and --corrector need --vec2text");
    }
    Budget usual = vec2text ? Vec2TextInverter.DEFAULT_BUDGET : SearchInverter.DEFAULT_BUDGET;
    Budget budget =
        new Budget(
            requireNonNullElse(steps, usual.steps()), requireNonNullElse(beam, usual.beam()));
    try (JsonLines lines = new JsonLines(file);
        ModelProgress progress = new ModelProgress();
        Embedder embedder = embedder(progress)) {
      JsonLine line = nextVector(lines, embedder);
      if (line == null) {
        Output.note("lethe: there is no vector to invert");
        return lines.anyRejected() ? Lethe.NO : Lethe.OK;
      }
      try (Inverter inverter = inverter(embedder, progress);
          ProgressBar bar = new ProgressBar("lines")) {
        for (; line != null; line = nextVector(lines, embedder)) {
          Inversion inversion = inverter.invert(line.embedding(), budget);
          bar.clear();
          print(line, inversion);
          lines.showProgress(bar);
        }
      }
      return lines.anyRejected() ? Lethe.NO : Lethe.OK;
    }
  }

  private Embedder embedder(Progress progress) {
    return vec2text
        ? Embedder.loadBare(requireNonNullElse(model, Vec2TextInverter.EMBEDDER), progress)
        : Embedder.load(requireNonNullElse(model, Embedder.DEFAULT_MODEL), progress);
  }

  private Inverter inverter(Embedder embedder, Progress progress) throws InterruptedException {
    return vec2text
        ? Vec2TextInverter.load(
            embedder,
            requireNonNullElse(guesser, Vec2TextInverter.GUESSER),
            requireNonNullElse(corrector, Vec2TextInverter.CORRECTOR),
            progress)
        : SearchInverter.create(embedder, progress);
  }

  private static @Nullable JsonLine nextVector(JsonLines lines, Embedder embedder)
      throws IOException {
    Consumer<JsonLine> check =
        line -> {
          if (line.has("embedding")) {
            embedder.check(line.embedding(), line.string("model"));
          }
        };
    JsonLine line;
    do {
      line = lines.next(check);
    } while (line != null && !line.has("embedding"));
    return line;
  }

  private static void print(JsonLine line, Inversion inversion) {
    Output.line(
        out -> {
          out.writeNumberField("line", line.number());
          line.copy("id"::equals, out);
          out.writeStringField("recovered", inversion.text());
          out.writeNumberField("cosine", (float) inversion.cosine());
        });
  }
}
