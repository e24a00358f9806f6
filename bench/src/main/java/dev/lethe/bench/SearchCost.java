package dev.lethe.bench;

import static java.util.Objects.requireNonNull;

import dev.lethe.core.LetheException;
import dev.lethe.core.command.Command;
import dev.lethe.core.command.Memory;
import dev.lethe.core.command.Subject;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;

/** One subject's ten nearest memories, through the HTTP API and from pgvector. */
final class SearchCost {
  private static final List<Integer> SIZES = List.of(100, 10_000, 100_000);
  private static final int DIMENSIONS = 768;
  private static final int COLD_SAMPLES = 3;

  /** Answers a query with the ids, nearest first. */
  private interface Contender {
    List<String> search(Subject subject, float[] query) throws Exception;
  }

  private SearchCost() {}

  static void run(Lab lab) throws Exception {
    String pgvector = System.getenv("LETHE_PGVECTOR");
    if (pgvector == null) {
      throw new LetheException("set LETHE_PGVECTOR to the folder of a postgres that has pgvector");
    }
    try (Site site = Site.create(lab, Map.of());
        PlainVectors plain =
            new PlainVectors(lab.dir.resolve("pgvector"), Path.of(pgvector), DIMENSIONS);
        ApiServer warm = new ApiServer(lab, site, "1 gb");
        ApiServer cold = new ApiServer(lab, site, "0 b")) {
      for (int size : SIZES) {
        Subject subject = Workload.subject(size);
        site.preload(lab.scaled(size), n -> Command.write(subject, memory(n)));
        plain.load(subject, lab.scaled(size), SearchCost::memory);
      }
      plain.finishLoading();
      site.drain();
      lab.settle();
      for (int query = 0; query < 3000; query++) {
        lethe(query % 10 == 0 ? cold : warm).search(Workload.subject(SIZES.get(0)), vector(query));
      }
      for (int size : SIZES) {
        compare(lab, size, lethe(warm), lethe(cold), plain);
      }
    }
  }

  private static void compare(Lab lab, int size, Contender warm, Contender cold, PlainVectors plain)
      throws Exception {
    Subject subject = Workload.subject(size);
    int queries = Math.max(10, Math.min(200, 1_000_000 / size));
    Map<String, List<Double>> millis = new LinkedHashMap<>();
    for (int query = 0; query < COLD_SAMPLES; query++) {
      plain.restart();
      time(millis, "pgvector_cold", (s, q) -> plain.search("inline", s, q), subject, query);
      time(millis, "cold", cold, subject, query);
    }
    // In turns, so that the machine's moods fall on all alike. The first half warms up.
    for (int query = -queries; query < queries; query++) {
      Map<String, List<Double>> kept = query < 0 ? new HashMap<>() : millis;
      Set<String> found = Set.copyOf(time(kept, "warm", warm, subject, query));
      for (String table : PlainVectors.TABLES) {
        List<String> expected =
            time(kept, "pgvector_" + table, (s, q) -> plain.search(table, s, q), subject, query);
        Lab.expect(
            expected.size(), expected.stream().filter(found::contains).count(), "hits in common");
      }
    }
    millis.forEach(
        (name, samples) ->
            lab.figures.put("search_%d_%s_ms".formatted(size, name), Figures.median(samples)));
    double best =
        PlainVectors.TABLES.stream()
            .mapToDouble(t -> Figures.median(requireNonNull(millis.get("pgvector_" + t))))
            .min()
            .orElseThrow();
    lab.figures.put(
        "search_%d_warm_vs_pgvector".formatted(size),
        best / Figures.median(requireNonNull(millis.get("warm"))));
  }

  private static List<String> time(
      Map<String, List<Double>> millis,
      String name,
      Contender contender,
      Subject subject,
      int query)
      throws Exception {
    float[] vector = vector((1L << 40) + query);
    long startNanos = System.nanoTime();
    List<String> ids = contender.search(subject, vector);
    millis
        .computeIfAbsent(name, unused -> new ArrayList<>())
        .add(1000 * Figures.secondsSince(startNanos));
    return ids;
  }

  private static Contender lethe(ApiServer server) {
    return (subject, query) ->
        server.post("/v1/search", ApiServer.search(subject, query)).findValuesAsText("id");
  }

  private static Memory memory(int n) {
    return Memory.ofText("x".repeat(300)).withId("memory-" + n).withEmbedding(vector(n));
  }

  static float[] vector(long seed) {
    return Workload.vector(new SplittableRandom(seed), DIMENSIONS);
  }
}
