package dev.lethe.operators.codec;

import dev.lethe.operators.flink.Codec;
import dev.lethe.store.probe.Probe;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** What the async operator has in flight, in its checkpoints too. */
public final class ProbeCodec implements Codec<Probe> {
  private static final long serialVersionUID = 1L;

  @Override
  public Class<Probe> type() {
    return Probe.class;
  }

  @Override
  public void write(Probe probe, DataOutput out) throws IOException {
    out.writeBoolean(probe instanceof Probe.Sampled);
    if (probe instanceof Probe.Sampled write) {
      out.writeLong(write.leaf());
      out.writeLong(write.fence());
      out.writeLong(write.batch());
      out.writeLong(write.serial());
    } else {
      out.writeLong(((Probe.Asked) probe).index());
    }
  }

  @Override
  public Probe read(DataInput in) throws IOException {
    return in.readBoolean()
        ? new Probe.Sampled(in.readLong(), in.readLong(), in.readLong(), in.readLong())
        : new Probe.Asked(in.readLong());
  }
}
