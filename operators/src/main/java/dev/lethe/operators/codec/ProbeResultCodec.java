package dev.lethe.operators.codec;

import dev.lethe.core.entry.Entries;
import dev.lethe.core.entry.Entry;
import dev.lethe.operators.flink.Codec;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** What the async operator emits. */
public final class ProbeResultCodec implements Codec<Entry.ProbeResult> {
  private static final long serialVersionUID = 1L;

  @Override
  public Class<Entry.ProbeResult> type() {
    return Entry.ProbeResult.class;
  }

  @Override
  public void write(Entry.ProbeResult result, DataOutput out) throws IOException {
    Fields.writeBytes(Entries.encode(result), out);
  }

  @Override
  public Entry.ProbeResult read(DataInput in) throws IOException {
    return (Entry.ProbeResult) Entries.decode(Fields.readBytes(in));
  }
}
