package dev.lethe.inference.hub;

/** Hears of long work, such as a download. Calls come one at a time. */
@FunctionalInterface
public interface Progress {
  Progress NONE = (unit, done, total) -> {};

  /**
   * Reports a count.
   *
   * @param unit what is counted, such as "kB of model.safetensors"; it changes with the task
   * @param total not positive if unknown
   */
  void update(String unit, long done, long total);
}
