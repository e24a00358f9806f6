package dev.lethe.operators.probe;

import dev.lethe.operators.flink.WorkerOperator;
import dev.lethe.store.Backends;
import dev.lethe.store.probe.Probe;
import dev.lethe.store.subject.ProbeTable;
import java.time.Duration;
import java.util.List;

/** Emits each {@code probe} command that has no result, once after every start. */
final class OpenProbesOperator extends WorkerOperator<Long, Probe> {
  private static final long serialVersionUID = 1L;
  private static final int PAGE = 1000;

  private transient long from;

  OpenProbesOperator(Backends backends) {
    super(backends, Duration.ofSeconds(5));
  }

  @Override
  protected Worker<Long> worker() {
    return inbox -> {
      inbox.clear();
      List<Long> open = store.db().get(tx -> ProbeTable.open(tx, from, PAGE));
      for (long index : open) {
        send(new Probe.Asked(index));
        from = index + 1;
      }
      return open.size() == PAGE;
    };
  }
}
