package dev.lethe.bench;

import dev.lethe.core.command.Command;
import java.util.Map;
import java.util.function.IntFunction;

/** Lethe's write rate on inputs other than the usual one. Each is one run. */
final class Shapes {
  private Shapes() {}

  static void run(Lab lab) throws Exception {
    sealed(lab, "text_only", new Workload(10_000, 0, 0), 500_000);
    sealed(lab, "384_dimensions", new Workload(10_000, 384, 0), 300_000);
    sealed(lab, "3072_dimensions", new Workload(10_000, 3072, 0), 80_000);
    sealed(lab, "one_subject_has_half", new Workload(10_000, 768, 0.5), 200_000);
    decimalJson(lab, lab.scaled(100_000));
    manySubjects(lab, lab.scaled(1_000_000), lab.scaled(200_000));
  }

  private static void sealed(Lab lab, String name, Workload workload, int size) throws Exception {
    int count = lab.scaled(size);
    try (Site site = Site.create(lab, Map.of())) {
      site.preload(count, workload.writes());
      lab.figures.put("writes_per_s_" + name, site.drainWrites(count, count));
    }
  }

  private static void decimalJson(Lab lab, int count) throws Exception {
    try (Site site = Site.create(lab, Map.of())) {
      site.preload(count, Workload.USUAL.writes(), Workload::plainJson);
      lab.figures.put("writes_per_s_plain_decimal_json", site.drainWrites(count, count));
    }
  }

  /**
   * First every write creates a key. Then a new job, with empty caches, writes to random subjects.
   */
  private static void manySubjects(Lab lab, int subjects, int count) throws Exception {
    try (Site site = Site.create(lab, Map.of())) {
      site.preload(subjects, new Workload(subjects, 0, 0).writes());
      lab.figures.put(
          "writes_per_s_text_only_each_a_new_subject", site.drainWrites(subjects, subjects));
      IntFunction<Command> writes = new Workload(subjects, 768, 0).writes();
      site.preload(count, n -> writes.apply(subjects + n));
      lab.figures.put(
          "writes_per_s_million_subjects_cold", site.drainWrites(count, subjects + count));
    }
  }
}
