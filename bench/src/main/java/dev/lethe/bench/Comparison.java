package dev.lethe.bench;

import static java.util.Objects.requireNonNull;

import dev.lethe.core.command.Command;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.function.IntFunction;

/** Lethe and its baselines, warmed up and tuned, then measured in turn, round after round. */
final class Comparison {
  private static final Duration MEASURED = Duration.ofSeconds(3);

  private Comparison() {}

  /** A contender with one setting. It returns a rate. */
  private interface Trial<T> {
    double run(T setting) throws Exception;
  }

  static void writes(Lab lab) throws Exception {
    Workload workload = Workload.USUAL;
    int count = lab.scaled(400_000);
    int warmUp = count / 4;
    try (Site input = Site.create(lab, Map.of())) {
      IntFunction<Command> writes = workload.writes();
      input.preload(warmUp, writes);
      lethe(input, warmUp);
      lethe(input, warmUp);
      StockFlink.run(lab, input, warmUp, StockFlink.TUNINGS.get(0));
      StockFlink.Tuning tuning =
          best(StockFlink.TUNINGS, t -> StockFlink.run(lab, input, warmUp, t));
      int clients =
          best(TransactionPerCommand.CLIENT_COUNTS, c -> transactionWrites(lab, c, MEASURED));
      RawCopy.run(lab, workload, warmUp);

      input.preload(count - warmUp, n -> writes.apply(warmUp + n));
      Map<String, Callable<Double>> contenders = new LinkedHashMap<>();
      contenders.put("lethe", () -> lethe(input, count));
      contenders.put("stock_flink", () -> StockFlink.run(lab, input, count, tuning));
      contenders.put("tx_per_command", () -> transactionWrites(lab, clients, MEASURED));
      contenders.put("copy", () -> RawCopy.run(lab, workload, count));
      compare(lab, "writes", contenders);
    }
  }

  /** Measures Lethe's write rate alone, for a run that needs it and leaves the comparison out. */
  static void peakOnly(Lab lab) throws Exception {
    int count = lab.scaled(400_000);
    try (Site input = Site.create(lab, Map.of())) {
      input.preload(count, Workload.USUAL.writes());
      compare(lab, "writes", Map.of("lethe", () -> lethe(input, count)));
    }
  }

  static void erasures(Lab lab) throws Exception {
    int count = lab.scaled(100_000);
    try (Site input = Site.create(lab, Map.of())) {
      input.preload(count, new Workload(count, 0, 0).writes());
      input.drainWrites(count, count);
      input.preload(count, Workload::erasure);
      letheErasures(input, count);
      int clients =
          best(
              TransactionPerCommand.CLIENT_COUNTS,
              c -> transactionErasures(lab, count, c, MEASURED));
      Map<String, Callable<Double>> contenders = new LinkedHashMap<>();
      contenders.put("lethe", () -> letheErasures(input, count));
      contenders.put("tx_per_command", () -> transactionErasures(lab, count, clients, MEASURED));
      compare(lab, "erasures", contenders);
    }
  }

  private static double lethe(Site input, int count) throws Exception {
    try (Site site = input.fork()) {
      return site.drainWrites(count, count);
    }
  }

  private static double letheErasures(Site input, int count) throws Exception {
    try (Site site = input.fork()) {
      double seconds = site.drain();
      Lab.expect(count, site.count("subjects WHERE erased"), "tombstones");
      Lab.expect(
          0,
          site.count("keyring k JOIN lethe.subjects s ON s.ref = k.owner"),
          "keys of the erased");
      return count / seconds;
    }
  }

  private static double transactionWrites(Lab lab, int clients, Duration duration)
      throws Exception {
    try (TransactionPerCommand baseline =
        new TransactionPerCommand(lab, Workload.USUAL.subjects())) {
      return baseline.writes(Workload.USUAL, clients, duration);
    }
  }

  private static double transactionErasures(Lab lab, int subjects, int clients, Duration duration)
      throws Exception {
    try (TransactionPerCommand baseline = new TransactionPerCommand(lab, subjects)) {
      return baseline.erasures(clients, duration);
    }
  }

  private static <T> T best(List<T> settings, Trial<T> trial) throws Exception {
    TreeMap<Double, T> byRate = new TreeMap<>();
    for (T setting : settings) {
      double rate = trial.run(setting);
      System.err.printf("   tuning a baseline: %s gives %,.0f/s%n", setting, rate);
      byRate.put(rate, setting);
    }
    return byRate.lastEntry().getValue();
  }

  private static void compare(Lab lab, String what, Map<String, Callable<Double>> contenders)
      throws Exception {
    // The compiler takes a fifth of both cores until it has seen a round of the full size.
    for (Callable<Double> contender : contenders.values()) {
      contender.call();
    }
    Map<String, List<Double>> rates = new LinkedHashMap<>();
    for (int round = 1; round <= lab.rounds; round++) {
      for (Map.Entry<String, Callable<Double>> contender : contenders.entrySet()) {
        double rate = contender.getValue().call();
        System.err.printf("   round %d: %s %,.0f/s%n", round, contender.getKey(), rate);
        rates.computeIfAbsent(contender.getKey(), unused -> new ArrayList<>()).add(rate);
      }
    }
    rates.forEach((name, all) -> lab.figures.put(what + "_per_s_" + name, Figures.median(all)));
    double lethe = Figures.median(requireNonNull(rates.remove("lethe")));
    rates.forEach(
        (name, all) -> lab.figures.put(what + "_vs_" + name, lethe / Figures.median(all)));
  }
}
