package dev.lethe.operators.log;

import dev.lethe.operators.flink.WorkerOperator;
import dev.lethe.store.Backends;
import dev.lethe.store.finality.StoreEraser;
import java.time.Duration;

/** Takes erasures to one other store. Its input is the anchored tree's size. */
public final class StoreEraserOperator extends WorkerOperator<Long, Void> {
  private static final long serialVersionUID = 1L;

  private final String name;

  public StoreEraserOperator(Backends backends, String name) {
    super(backends, Duration.ofMillis(200));
    this.name = name;
  }

  @Override
  protected Worker<Long> worker() {
    StoreEraser eraser = new StoreEraser(store, name);
    store.closeWith(eraser::close);
    return following(eraser::step);
  }
}
