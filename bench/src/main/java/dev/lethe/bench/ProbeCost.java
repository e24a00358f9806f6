package dev.lethe.bench;

import dev.lethe.jobs.LetheJob;
import dev.lethe.jobs.LetheOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The write rate when every write is sampled and the model is stalled, and without probes. */
final class ProbeCost {
  /** The difference is smaller than the noise of one run, so it takes many short pairs. */
  private static final int PAIRS_PER_ROUND = 4;

  private ProbeCost() {}

  static void run(Lab lab) throws Exception {
    int count = lab.scaled(100_000);
    Map<String, String> saturated =
        Map.of(
            LetheOptions.PROBE_INVERTER.key(),
            StalledModel.NAME,
            LetheOptions.PROBE_SAMPLE_RATE.key(),
            "1");
    List<Double> without = new ArrayList<>();
    List<Double> stalled = new ArrayList<>();
    List<Double> ratios = new ArrayList<>();
    try (Site input = Site.create(lab, saturated)) {
      input.preload(count, Workload.USUAL.writes());
      without(input, count);
      stalled(input, count);
      for (int pair = 0; pair < PAIRS_PER_ROUND * lab.rounds; pair++) {
        // Each goes first in turn, so that a machine that speeds up or slows down favours neither.
        if (pair % 2 == 0) {
          without.add(without(input, count));
          stalled.add(stalled(input, count));
        } else {
          stalled.add(stalled(input, count));
          without.add(without(input, count));
        }
        ratios.add(stalled.get(pair) / without.get(pair));
        System.err.printf(
            "   pair %d: without %,.0f/s, stalled %,.0f/s%n",
            pair + 1, without.get(pair), stalled.get(pair));
      }
    }
    lab.figures.put("writes_per_s_without_probes", Figures.median(without));
    lab.figures.put("writes_per_s_probes_stalled", Figures.median(stalled));
    lab.figures.put("probes_stalled_vs_without", Figures.median(ratios));
    lab.figures.put("probes_stalled_vs_without_p25", Figures.percentile(ratios, 0.25));
    lab.figures.put("probes_stalled_vs_without_p75", Figures.percentile(ratios, 0.75));
  }

  private static double without(Site input, int count) throws Exception {
    try (Site site = input.fork()) {
      site.topology = LetheJob::buildWithoutProbes;
      return site.drainWrites(count, count);
    }
  }

  private static double stalled(Site input, int count) throws Exception {
    long before = StalledModel.STALLS.get();
    try (Site site = input.fork()) {
      double rate = site.drainWrites(count, count);
      Lab.expect(1, StalledModel.STALLS.get() - before, "stalled models");
      return rate;
    }
  }
}
