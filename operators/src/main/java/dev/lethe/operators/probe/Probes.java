package dev.lethe.operators.probe;

import dev.lethe.core.subject.Decision;
import dev.lethe.operators.codec.ProbeCodec;
import dev.lethe.operators.codec.ProbeResultCodec;
import dev.lethe.operators.flink.CodecType;
import dev.lethe.store.Backends;
import dev.lethe.store.probe.Probe;
import dev.lethe.store.probe.Probing;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.operators.SlotSharingGroup;
import org.apache.flink.api.common.typeinfo.Types;
import org.apache.flink.streaming.api.datastream.AsyncDataStream;
import org.apache.flink.streaming.api.datastream.DataStream;

/**
 * Runs probes beside the job.
 *
 * <pre>
 * the log's size ─► open probes ─┐
 *                                ├─► async inversion ─► log findings
 * decisions ──────► sampler ─────┘
 * </pre>
 *
 * <p>Nothing here exerts back pressure or holds a barrier up: what the model cannot take is shed.
 * Only references flow into the async operator, since Flink checkpoints what it has in flight.
 */
public final class Probes {
  /** Flink blocks when this many are in flight, so it is more than the function ever keeps. */
  private static final int CAPACITY = 2 * Backlog.MOST_HELD;

  private static final String SLOTS = "probes";

  private Probes() {}

  public static void attach(
      DataStream<Decision> decisions, DataStream<Long> committed, Backends backends) {
    Probing probing = backends.policy().probing();
    CodecType<Probe> references = new CodecType<>(new ProbeCodec());
    DataStream<Probe> probes =
        committed
            .transform("Open probes", references, new OpenProbesOperator(backends))
            .uid("lethe-probes")
            .forceNonParallel()
            .startNewChain();
    if (probing.sampleRate() > 0) {
      probes =
          probes.union(
              decisions
                  .flatMap(new Sampler(probing.sampleRate()), references)
                  .name("Sample writes")
                  .uid("lethe-sampler"));
    }
    var results =
        AsyncDataStream.unorderedWait(
                probes,
                new InversionFunction(backends),
                probing.timeout().toMillis(),
                TimeUnit.MILLISECONDS,
                CAPACITY)
            .returns(new CodecType<>(new ProbeResultCodec()))
            .name("Async inversion")
            .uid("lethe-inversion")
            .forceNonParallel();
    if (probing.needsGpu()) {
      results.slotSharingGroup(gpuSlot());
    }
    results
        .transform("Log findings", Types.VOID, new FindingsOperator(backends))
        .uid("lethe-findings")
        .forceNonParallel();
  }

  /** Flink gives this slot only to a TaskManager that has declared the resource. */
  private static SlotSharingGroup gpuSlot() {
    return SlotSharingGroup.newBuilder(SLOTS)
        .setCpuCores(1)
        .setTaskHeapMemoryMB(512)
        .setExternalResource("gpu", 1)
        .build();
  }
}
