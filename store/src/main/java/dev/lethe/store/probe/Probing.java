package dev.lethe.store.probe;

import dev.lethe.core.probe.Scorer;
import java.time.Duration;

/**
 * How an installation probes.
 *
 * @param inverter the name of a {@link Scorer.Type}, or {@link #NO_INVERTER}
 * @param sampleRate the share of writes that are probed without anybody's asking
 * @param timeout how long a probe may wait and run
 * @param needsGpu whether to ask Flink for a slot with a GPU
 */
public record Probing(
    String inverter, Scorer.Setup setup, double sampleRate, Duration timeout, boolean needsGpu) {
  public static final String NO_INVERTER = "none";
}
