package dev.lethe.operators.probe;

import dev.lethe.core.entry.Entry;
import dev.lethe.core.entry.Finding;
import dev.lethe.operators.flink.Initializer;
import dev.lethe.operators.flink.Metrics;
import dev.lethe.store.Backends;
import dev.lethe.store.Store;
import dev.lethe.store.probe.Cause;
import dev.lethe.store.probe.Probe;
import dev.lethe.store.probe.Prober;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.metrics.Counter;
import org.apache.flink.metrics.MetricGroup;
import org.apache.flink.metrics.ThreadSafeSimpleCounter;
import org.apache.flink.streaming.api.functions.async.ResultFuture;
import org.apache.flink.streaming.api.functions.async.RichAsyncFunction;

/** Hands probes to the model's thread in batches. The task's thread never waits for that one. */
final class InversionFunction extends RichAsyncFunction<Probe, Entry.ProbeResult> {
  private static final long serialVersionUID = 1L;

  private final Backends backends;
  private transient Backlog backlog;
  private transient Map<Probe, ResultFuture<Entry.ProbeResult>> inFlight;
  private transient Counter scored;
  private transient Counter unscored;
  private transient Counter shed;
  private transient Counter recovered;
  private transient Thread worker;
  private transient volatile boolean closed;

  InversionFunction(Backends backends) {
    this.backends = backends;
  }

  @Initializer
  @Override
  public void open(OpenContext context) {
    backlog = new Backlog();
    inFlight = new ConcurrentHashMap<>();
    MetricGroup metrics = getRuntimeContext().getMetricGroup();
    scored = metrics.counter(Metrics.PROBES_SCORED, new ThreadSafeSimpleCounter());
    unscored = metrics.counter(Metrics.PROBES_UNSCORED, new ThreadSafeSimpleCounter());
    shed = metrics.counter(Metrics.PROBES_SHED, new ThreadSafeSimpleCounter());
    recovered = metrics.counter(Metrics.PROBES_RECOVERED, new ThreadSafeSimpleCounter());
    metrics.gauge(Metrics.PROBES_IN_FLIGHT, inFlight::size);
    worker = new Thread(this::work, "lethe inversion");
    worker.setDaemon(true);
    worker.start();
  }

  @Override
  public void asyncInvoke(Probe probe, ResultFuture<Entry.ProbeResult> result) {
    // After a restart, a command comes both from the checkpoint and from the database.
    if (inFlight.putIfAbsent(probe, result) != null) {
      result.complete(List.of());
    } else if (!backlog.offer(probe)) {
      finish(probe, probe.notRun(Cause.SHED), shed);
    }
  }

  @Override
  public void timeout(Probe probe, ResultFuture<Entry.ProbeResult> result) {
    finish(probe, probe.notRun(Cause.TIMED_OUT), shed);
    backlog.abandon(probe, worker);
  }

  /** Does not wait for the worker, which may be stuck in native code. */
  @Override
  public void close() {
    closed = true;
    if (worker != null) {
      worker.interrupt();
    }
  }

  private void work() {
    try (Store store = new Store(backends);
        Prober prober = new Prober(store, store.policy().probing())) {
      while (!closed) {
        try {
          run(prober, backlog.take());
        } catch (InterruptedException abandoned) {
          // The batch has timed out, or the task is closing.
        }
      }
      boolean unused = Thread.interrupted();
    }
  }

  private void run(Prober prober, List<Probe> batch) throws InterruptedException {
    List<Entry.ProbeResult> results = prober.run(batch);
    for (int i = 0; i < batch.size() && !closed; i++) {
      Entry.ProbeResult result = results.get(i);
      finish(batch.get(i), result, result.finding().scores() == null ? unscored : scored);
    }
  }

  private void finish(Probe probe, Entry.ProbeResult result, Counter counter) {
    ResultFuture<Entry.ProbeResult> future = inFlight.remove(probe);
    if (future == null) {
      return;
    }
    counter.inc();
    Finding finding = result.finding();
    if (finding.outcome().equals(Finding.RECOVERED)) {
      recovered.inc();
    }
    // Samples without a score are only counted, or a missing model would flood the log.
    boolean logged = probe instanceof Probe.Asked || finding.scores() != null;
    future.complete(logged ? List.of(result) : List.of());
  }
}
