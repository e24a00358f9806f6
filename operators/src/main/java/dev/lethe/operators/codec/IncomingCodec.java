package dev.lethe.operators.codec;

import dev.lethe.operators.flink.Codec;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** A Kafka record on its way to the decoder. Used only if the two are not chained. */
public final class IncomingCodec implements Codec<Incoming> {
  private static final long serialVersionUID = 1L;

  @Override
  public Class<Incoming> type() {
    return Incoming.class;
  }

  @Override
  public void write(Incoming record, DataOutput out) throws IOException {
    out.writeLong(record.fence());
    Fields.writePlace(record.place(), out);
    out.writeLong(record.sentAtMs());
    out.writeBoolean(record.hasKey());
    Fields.writeBytes(record.value(), out);
  }

  @Override
  public Incoming read(DataInput in) throws IOException {
    return new Incoming(
        in.readLong(),
        Fields.readPlace(in),
        in.readLong(),
        in.readBoolean(),
        Fields.readOptionalBytes(in));
  }
}
