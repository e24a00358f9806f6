package dev.lethe.operators.codec;

import dev.lethe.operators.flink.Codec;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.UUID;

/** A memory's lookup digest, in keyed state. */
public final class DigestCodec implements Codec<UUID> {
  private static final long serialVersionUID = 1L;

  @Override
  public Class<UUID> type() {
    return UUID.class;
  }

  @Override
  public void write(UUID digest, DataOutput out) throws IOException {
    Fields.writeUuid(digest, out);
  }

  @Override
  public UUID read(DataInput in) throws IOException {
    return Fields.readUuid(in);
  }
}
