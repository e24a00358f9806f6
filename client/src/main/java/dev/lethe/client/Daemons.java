package dev.lethe.client;

import org.apache.kafka.common.errors.InterruptException;

/** The client's background threads, which never keep a program from ending. */
final class Daemons {
  private Daemons() {}

  static Thread create(String role, Runnable work) {
    Thread thread = new Thread(work, "lethe-client-" + role);
    thread.setDaemon(true);
    return thread;
  }

  /** One go at following a topic. It handles the failures that it expects. */
  interface Attempt {
    void run() throws InterruptedException;
  }

  /** Returns a thread that makes one attempt after another until {@link #stop}, then cleans up. */
  static Thread repeating(String role, Attempt attempt, Runnable cleanUp) {
    return create(
        role,
        () -> {
          try {
            while (true) {
              attempt.run();
            }
          } catch (InterruptedException | InterruptException stopped) {
            // This is how stop() ends it.
          } finally {
            // Kafka's clients refuse to close on an interrupted thread.
            Thread.interrupted();
            cleanUp.run();
          }
        });
  }

  static void stop(Thread thread) {
    thread.interrupt();
    try {
      thread.join();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
