package dev.lethe.inference.model;

/** Native code does not see interrupts, so long work looks for them between its steps. */
public final class Interrupts {
  private Interrupts() {}

  public static void check() throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
  }
}
