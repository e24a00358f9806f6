package dev.lethe.cli.io;

import java.time.Duration;
import java.util.Locale;

/** Shows long work on standard error: a bar on a terminal, otherwise a line now and then. */
public final class ProgressBar implements AutoCloseable {
  private static final int WIDTH = 30;
  private static final Duration QUIET_START = Duration.ofSeconds(1);

  /** Set by the launcher, since Java 17 cannot ask about standard error alone. */
  private final boolean terminal = Boolean.getBoolean("lethe.terminal");

  private final Duration interval = terminal ? Duration.ofMillis(100) : Duration.ofSeconds(5);
  private final String unit;
  private final long startNanos = System.nanoTime();
  private long nextNanos = startNanos + Math.max(QUIET_START.toNanos(), interval.toNanos());
  private boolean drawn;

  public ProgressBar(String unit) {
    this.unit = unit;
  }

  public void update(long done, long total) {
    show(done, total > 0 ? (double) done / total : -1);
  }

  /**
   * Shows a count.
   *
   * @param fraction how much of the work it is, or negative if that is not known
   */
  public void show(long done, double fraction) {
    long now = System.nanoTime();
    if (now - nextNanos < 0) {
      return;
    }
    nextNanos = now + interval.toNanos();
    String text =
        String.format(Locale.ROOT, "%,d %s, %,.0f/s", done, unit, done * 1e9 / (now - startNanos));
    if (fraction >= 0) {
      int filled = (int) (Math.min(1, fraction) * WIDTH);
      text =
          String.format(
              Locale.ROOT,
              "[%s%s] %3.0f%% %s",
              "#".repeat(filled),
              "-".repeat(WIDTH - filled),
              fraction * 100,
              text);
    }
    System.err.print(terminal ? "\r" + text + "\033[K" : text + System.lineSeparator());
    drawn = true;
  }

  /** Clears the bar, so that other output does not run into it. */
  public void clear() {
    if (drawn && terminal) {
      System.err.print("\r\033[K");
    }
    drawn = false;
  }

  @Override
  public void close() {
    clear();
  }
}
