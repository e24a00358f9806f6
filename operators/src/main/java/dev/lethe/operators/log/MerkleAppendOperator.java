package dev.lethe.operators.log;

import dev.lethe.operators.flink.WorkerOperator;
import dev.lethe.store.Backends;
import dev.lethe.store.log.Integrator;
import dev.lethe.store.log.LogUpdate;
import java.time.Duration;
import java.util.Optional;

/**
 * Appends committed entries to the Merkle tree. It reads them from the database; input wakes it.
 */
public final class MerkleAppendOperator extends WorkerOperator<Long, LogUpdate> {
  private static final long serialVersionUID = 1L;

  public MerkleAppendOperator(Backends backends) {
    super(backends, Duration.ofMillis(100));
  }

  @Override
  protected Worker<Long> worker() {
    Integrator integrator = new Integrator(store, store.policy().anchorInterval());
    return inbox -> {
      inbox.clear();
      Optional<LogUpdate> update = integrator.step();
      update.ifPresent(this::send);
      return update.isPresent();
    };
  }
}
