package dev.lethe.bench;

import static java.util.Objects.requireNonNull;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Option;

/** The entry point. */
@CommandLine.Command(
    name = "bench/run",
    mixinStandardHelpOptions = true,
    description = "Measures Lethe beside its baselines, on one PostgreSQL and one Kafka.")
public final class Bench implements Callable<Integer> {
  /** One group of figures. */
  interface Part {
    void run(Lab lab) throws Exception;
  }

  /** The one part that needs no servers. */
  private static final String INVERSION = "inversion";

  private static final Map<String, Part> PARTS = new LinkedHashMap<>();

  static {
    PARTS.put("writes", Comparison::writes);
    PARTS.put("erasures", Comparison::erasures);
    PARTS.put("latency", CertificateLatency::run);
    PARTS.put("shapes", Shapes::run);
    PARTS.put("heavy", HeavySubject::run);
    PARTS.put("rotation", RotationCost::run);
    PARTS.put("serial", SerialStages::run);
    PARTS.put("cost", RequestCost::run);
    PARTS.put("cli", CommandLineCost::run);
    PARTS.put("growth", CommandLineCost::growth);
    PARTS.put("import", ImportCost::run);
    PARTS.put("peak", Comparison::peakOnly);
    PARTS.put("search", SearchCost::run);
    PARTS.put("api", ApiCost::run);
    PARTS.put("commands", CommandTimes::run);
    PARTS.put("requests", RequestTimes::run);
    PARTS.put("probes", ProbeCost::run);
  }

  private static final Set<String> ON_REQUEST =
      Set.of("growth", "import", "peak", "search", "api", "commands", "requests", "probes");

  @Option(names = "--json", description = "End with one JSON object of all figures.")
  boolean json;

  @Option(
      names = "--only",
      split = ",",
      paramLabel = "PART",
      description =
          "Any of writes, erasures, latency, shapes, heavy, rotation, serial, cost, cli; and, only on request, growth, import, peak (Lethe's write rate alone), probes, search, api, commands and requests (each feature through each interface) and inversion (which downloads a model).")
  List<String> only = PARTS.keySet().stream().filter(name -> !ON_REQUEST.contains(name)).toList();

  @Option(names = "--scale", description = "Multiplies every size. Default: 1.")
  double scale = 1;

  @Option(names = "--rounds", description = "Measured rounds of the comparison. Default: 3.")
  int rounds = 3;

  @Option(names = "--chart", paramLabel = "FILE", description = "Draw the comparison as SVG.")
  @Nullable Path chart;

  public static void main(String[] args) {
    System.exit(new CommandLine(new Bench()).execute(args));
  }

  @Override
  public Integer call() throws Exception {
    List<String> inLab = only.stream().filter(name -> !name.equals(INVERSION)).toList();
    if (!PARTS.keySet().containsAll(inLab)) {
      System.err.println("--only takes any of " + PARTS.keySet() + " or " + INVERSION);
      return 2;
    }
    Figures figures = new Figures();
    long startNanos = System.nanoTime();
    if (only.contains(INVERSION)) {
      InversionQuality.run(figures, scale);
    }
    if (!inLab.isEmpty()) {
      try (Lab lab = new Lab(figures, scale, rounds)) {
        for (String name : inLab) {
          System.err.printf("== %s, at %.0f s%n", name, Figures.secondsSince(startNanos));
          requireNonNull(PARTS.get(name)).run(lab);
        }
      }
    }
    figures.put("scale", scale);
    figures.put("cores", Runtime.getRuntime().availableProcessors());
    figures.put("benchmark_seconds", Figures.secondsSince(startNanos));
    if (chart != null) {
      Files.writeString(chart, Chart.draw(figures));
    }
    if (json) {
      System.out.println(figures.toJson());
    }
    return 0;
  }
}
