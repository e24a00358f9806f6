package dev.lethe.bench;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.stream.Collectors;

/** What was measured, by name. Each figure is printed as it arrives. */
final class Figures {
  private static final MathContext DIGITS = new MathContext(3, RoundingMode.HALF_EVEN);

  private final Map<String, BigDecimal> values = new LinkedHashMap<>();

  void put(String name, double value) {
    values.put(name, new BigDecimal(BigDecimal.valueOf(value).round(DIGITS).toPlainString()));
    System.out.printf("%-48s %12s%n", name, values.get(name));
  }

  OptionalDouble get(String name) {
    BigDecimal value = values.get(name);
    return value == null ? OptionalDouble.empty() : OptionalDouble.of(value.doubleValue());
  }

  String toJson() {
    return values.entrySet().stream()
        .map(figure -> "\"" + figure.getKey() + "\":" + figure.getValue().toPlainString())
        .collect(Collectors.joining(",", "{", "}"));
  }

  static double secondsSince(long startNanos) {
    return (System.nanoTime() - startNanos) / 1e9;
  }

  static double median(List<Double> samples) {
    return percentile(samples, 0.5);
  }

  /** Returns the smallest sample that at least this share of them do not exceed. */
  static double percentile(List<Double> samples, double share) {
    return samples.stream().sorted().toList().get((int) Math.ceil(share * samples.size()) - 1);
  }
}
