package dev.lethe.sinks;

import dev.lethe.operators.flink.WorkerOperator;
import dev.lethe.store.Backends;
import dev.lethe.store.log.Anchorer;
import dev.lethe.store.log.LogUpdate;
import java.time.Duration;

/** Writes tiles to write-once storage, signs checkpoints, and emits the anchored tree's size. */
public final class ObjectLockSink extends WorkerOperator<LogUpdate, Long> {
  private static final long serialVersionUID = 1L;

  public ObjectLockSink(Backends backends) {
    super(backends, Duration.ofMinutes(1));
  }

  @Override
  protected Worker<LogUpdate> worker() {
    Anchorer anchorer = new Anchorer(store);
    send(anchorer.size());
    return inbox -> {
      // It stays in the inbox until it is stored, so that a failure tries it again.
      LogUpdate update = inbox.peek();
      if (update == null) {
        return false;
      }
      send(anchorer.apply(update));
      inbox.remove();
      return true;
    };
  }
}
