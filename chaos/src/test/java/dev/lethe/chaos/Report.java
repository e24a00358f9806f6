package dev.lethe.chaos;

import dev.lethe.chaos.fault.Fault;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** Prints each outcome as it comes, and the totals at the end. */
final class Report {
  private static final int VIOLATIONS_SHOWN = 5;

  private final Map<Fault, List<Duration>> recoveries = new EnumMap<>(Fault.class);
  private final Map<Fault, String> notRun = new EnumMap<>(Fault.class);
  private int passed;
  private int failed;

  void recovered(Fault fault, Duration took) {
    recoveries.computeIfAbsent(fault, unused -> new ArrayList<>()).add(took);
    pass(fault + ": recovered in " + seconds(took));
  }

  void notRun(Fault fault, String why) {
    notRun.put(fault, why);
  }

  void pass(String what) {
    passed++;
    System.out.println("  ok      " + what);
  }

  void fail(String what) {
    failed++;
    System.out.println("  FAILED  " + what);
  }

  /** Returns the first few of some violations, each on a line of its own. */
  static String excerpt(List<String> violations) {
    return " (%d times)".formatted(violations.size())
        + violations.stream()
            .limit(VIOLATIONS_SHOWN)
            .map(violation -> "\n            " + violation)
            .collect(Collectors.joining());
  }

  int failures() {
    return failed;
  }

  void summarise() {
    String row = "%-22s %5s %8s %8s%n";
    System.out.println();
    if (!recoveries.isEmpty()) {
      System.out.printf(row, "fault", "count", "median", "worst");
    }
    recoveries.forEach(
        (fault, times) -> {
          Collections.sort(times);
          int count = times.size();
          Duration median = times.get((count - 1) / 2).plus(times.get(count / 2)).dividedBy(2);
          System.out.printf(row, fault, count, seconds(median), seconds(times.get(count - 1)));
        });
    if (!recoveries.isEmpty()) {
      System.out.printf(
          row, "all", recoveries.values().stream().mapToInt(List::size).sum(), "", "");
    }
    notRun.forEach((fault, why) -> System.out.printf("%-22s not run: %s%n", fault, why));
    System.out.printf("%d passed, %d failed%n", passed, failed);
  }

  private static String seconds(Duration time) {
    return String.format(Locale.ROOT, "%.1f s", time.toMillis() / 1000.0);
  }
}
