package dev.lethe.operators.probe;

import dev.lethe.store.probe.Probe;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** The probes that wait for the model, and the batch that it has. Commands go before samples. */
final class Backlog {
  static final int WAITING = 32;
  static final int BATCH = 4;
  static final int MOST_HELD = 2 * WAITING + BATCH;

  private final Deque<Probe> asked = new ArrayDeque<>();
  private final Deque<Probe> sampled = new ArrayDeque<>();
  private final List<Probe> running = new ArrayList<>();

  /** Returns false if there is no room. */
  synchronized boolean offer(Probe probe) {
    Deque<Probe> queue = probe instanceof Probe.Asked ? asked : sampled;
    if (queue.size() >= WAITING) {
      return false;
    }
    queue.add(probe);
    notifyAll();
    return true;
  }

  /** Ends the last batch, and waits for the next. */
  synchronized List<Probe> take() throws InterruptedException {
    running.clear();
    // An interrupt that was meant for the last batch must not hit this one.
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    while (asked.isEmpty() && sampled.isEmpty()) {
      wait();
    }
    Deque<Probe> queue = asked.isEmpty() ? sampled : asked;
    while (running.size() < BATCH && !queue.isEmpty()) {
      running.add(queue.remove());
    }
    return List.copyOf(running);
  }

  /** Gives a probe up, and interrupts the worker if nobody waits for its batch any more. */
  synchronized void abandon(Probe probe, Thread worker) {
    asked.remove(probe);
    sampled.remove(probe);
    if (running.remove(probe) && running.isEmpty()) {
      worker.interrupt();
    }
  }
}
