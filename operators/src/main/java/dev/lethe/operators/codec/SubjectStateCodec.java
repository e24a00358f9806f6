package dev.lethe.operators.codec;

import dev.lethe.operators.flink.Codec;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** A subject's keyed state. */
public final class SubjectStateCodec implements Codec<SubjectState> {
  private static final long serialVersionUID = 1L;

  @Override
  public Class<SubjectState> type() {
    return SubjectState.class;
  }

  @Override
  public void write(SubjectState state, DataOutput out) throws IOException {
    out.writeLong(state.fence());
    out.writeLong(state.batch());
    out.writeLong(state.generation());
    out.writeLong(state.digests());
    out.writeLong(state.compactAt());
  }

  @Override
  public SubjectState read(DataInput in) throws IOException {
    return new SubjectState(
        in.readLong(), in.readLong(), in.readLong(), in.readLong(), in.readLong());
  }
}
