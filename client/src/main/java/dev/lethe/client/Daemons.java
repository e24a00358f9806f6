package dev.lethe.client;

/** The client's background threads, which never keep a program from ending. */
final class Daemons {
  private Daemons() {}

  static Thread create(String role, Runnable work) {
    Thread thread = new Thread(work, "lethe-client-" + role);
    thread.setDaemon(true);
    return thread;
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
