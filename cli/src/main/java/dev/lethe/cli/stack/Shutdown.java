package dev.lethe.cli.stack;

import java.util.Deque;
import java.util.Map;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.jline.utils.Signals;
import org.slf4j.LoggerFactory;

/**
 * The end of the process: what still runs is stopped, the newest first, and then the JVM.
 *
 * <p>A shutdown hook cannot keep that order. The JVM runs all hooks at once, and Flink's delete the
 * folders that a running job uses. So signals are handled here, before any hook runs.
 */
public final class Shutdown {
  private static final Map<String, Integer> STATUS = Map.of("HUP", 129, "INT", 130, "TERM", 143);
  private static final Deque<AutoCloseable> RUNNING = new ConcurrentLinkedDeque<>();
  private static volatile boolean begun;

  private Shutdown() {}

  public static void handleSignals() {
    STATUS.forEach((signal, status) -> Signals.register(signal, () -> exit(status)));
    // Flink ends the JVM itself after a fatal error, and PostgreSQL would outlive it.
    Runtime.getRuntime().addShutdownHook(new Thread(() -> closeAll(RUNNING)));
  }

  /** Has a part stopped at the end. Once that has begun, this does not return. */
  public static synchronized void add(AutoCloseable part) {
    RUNNING.push(part);
  }

  static void remove(AutoCloseable part) {
    RUNNING.remove(part);
  }

  /** Says whether the process is ending, so that a failure is only a consequence of that. */
  public static boolean hasBegun() {
    return begun;
  }

  /** Ends the process. A second caller waits for the first. */
  public static synchronized void exit(int status) {
    begun = true;
    closeAll(RUNNING);
    System.exit(status);
  }

  /** Closes each part, whatever became of the one before. */
  static void closeAll(Deque<AutoCloseable> parts) {
    for (AutoCloseable part; (part = parts.poll()) != null; ) {
      try {
        part.close();
      } catch (Exception e) {
        LoggerFactory.getLogger(Shutdown.class).warn("A part did not stop cleanly", e);
      }
    }
  }
}
