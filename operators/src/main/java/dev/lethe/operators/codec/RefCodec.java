package dev.lethe.operators.codec;

import dev.lethe.core.subject.Ref;
import dev.lethe.operators.flink.Codec;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** The key of the stream, and so of all keyed state. */
public final class RefCodec implements Codec<Ref> {
  private static final long serialVersionUID = 1L;

  @Override
  public Class<Ref> type() {
    return Ref.class;
  }

  @Override
  public void write(Ref ref, DataOutput out) throws IOException {
    Fields.writeRef(ref, out);
  }

  @Override
  public Ref read(DataInput in) throws IOException {
    return Fields.readRef(in);
  }
}
