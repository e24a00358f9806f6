package dev.lethe.store.probe;

import dev.lethe.core.entry.Entry;
import dev.lethe.core.entry.Finding;
import dev.lethe.core.subject.Ref;
import dev.lethe.store.Store;
import dev.lethe.store.subject.ProbeTable;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs probes, on one thread. It holds no transaction and no key while the model works. */
public final class Prober implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Prober.class);

  private final Store store;
  private final Gauge gauge;

  public Prober(Store store, Probing probing) {
    this.store = store;
    this.gauge = new Gauge(probing);
  }

  /** Returns a result for each probe, whatever fails. */
  public List<Entry.ProbeResult> run(List<Probe> probes) throws InterruptedException {
    List<Evidence> evidence = new ArrayList<>();
    for (Probe probe : probes) {
      try {
        evidence.add(gather(probe));
      } catch (RuntimeException | OutOfMemoryError e) {
        evidence.add(Evidence.none(failed(e)));
      }
    }
    List<Finding> findings = gauge.judge(evidence);
    List<Entry.ProbeResult> results = new ArrayList<>();
    for (int i = 0; i < probes.size(); i++) {
      Finding finding = findings.get(i);
      Specimen specimen = finding.scores() == null ? null : evidence.get(i).specimen();
      try {
        results.add(
            probes
                .get(i)
                .result(finding, specimen == null ? null : specimen.write(store.exports())));
      } catch (RuntimeException e) {
        results.add(probes.get(i).notRun(failed(e)));
      }
    }
    return results;
  }

  @Override
  public void close() {
    gauge.close();
  }

  private Evidence gather(Probe probe) {
    if (probe instanceof Probe.Sampled write) {
      return Living.sampled(store, write);
    }
    long index = ((Probe.Asked) probe).index();
    Ref subject = store.db().get(tx -> ProbeTable.subjects(tx, List.of(index))).get(index);
    // A checkpoint can bring back one that has its entry. The log does not take a second.
    return subject == null
        ? Evidence.none(Cause.SHED)
        : Living.newest(store, subject).orElseGet(() -> Remains.attack(store, subject));
  }

  private static Cause failed(Throwable failure) throws InterruptedException {
    if (Thread.interrupted()) {
      throw new InterruptedException();
    }
    LOG.warn("A probe failed", failure);
    return Cause.FAILED;
  }
}
