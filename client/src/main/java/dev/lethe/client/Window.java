package dev.lethe.client;

import dev.lethe.core.LetheException;
import dev.lethe.core.command.Result;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;

/**
 * Every unanswered command, and the bound on their size. Any thread may reserve room or ask {@link
 * #isBusy}; the rest is for the dispatcher's thread.
 */
final class Window {
  /** Roughly the objects that track one command. */
  private static final int TRACKING_BYTES = 512;

  private final int capacityBytes;
  private final Semaphore room;
  private final Map<Long, Pending> bySequence = new LinkedHashMap<>();
  private long progressAtNanos;
  private volatile boolean busy;

  Window(int capacityBytes) {
    this.capacityBytes = capacityBytes;
    // Fair, or a stream of small commands could keep a large one out for ever.
    this.room = new Semaphore(capacityBytes, true);
  }

  /** Waits for room and returns how much was taken. A command larger than the window goes alone. */
  int reserve(int payloadBytes) throws InterruptedException {
    int bytes = Math.min(capacityBytes, payloadBytes + TRACKING_BYTES);
    room.acquire(bytes);
    return bytes;
  }

  void release(int bytes) {
    room.release(bytes);
  }

  void add(Pending command) {
    if (bySequence.isEmpty()) {
      progressAtNanos = System.nanoTime();
      busy = true;
    }
    bySequence.put(command.sequence(), command);
  }

  void complete(Pending command, Result result) {
    remove(command);
    command.future().complete(result);
  }

  void fail(Pending command, LetheException failure) {
    remove(command);
    command.future().completeExceptionally(failure);
  }

  /** Returns the commands, oldest first. */
  List<Pending> commands() {
    return List.copyOf(bySequence.values());
  }

  /** Returns a future that ends, in whatever way, once the commands that are here now have. */
  CompletableFuture<Void> drained() {
    return CompletableFuture.allOf(
        bySequence.values().stream().map(Pending::future).toArray(CompletableFuture<?>[]::new));
  }

  boolean isBusy() {
    return busy;
  }

  /** Returns how long commands have waited without any of them ending. */
  Duration stalledFor() {
    return busy ? Duration.ofNanos(System.nanoTime() - progressAtNanos) : Duration.ZERO;
  }

  private void remove(Pending command) {
    bySequence.remove(command.sequence());
    release(command.windowBytes());
    progressAtNanos = System.nanoTime();
    busy = !bySequence.isEmpty();
  }
}
