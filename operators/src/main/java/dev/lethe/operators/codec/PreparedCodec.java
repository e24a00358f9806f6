package dev.lethe.operators.codec;

import dev.lethe.core.input.InputPartition;
import dev.lethe.core.subject.Decision;
import dev.lethe.operators.flink.Codec;
import dev.lethe.store.commit.Prepared;
import dev.lethe.store.commit.Span;
import dev.lethe.store.log.BundleRef;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.Map;
import java.util.stream.Collectors;

/** What a writer hands to the committer. */
public final class PreparedCodec implements Codec<Prepared> {
  private static final long serialVersionUID = 1L;
  private static final DecisionCodec DECISIONS = new DecisionCodec();

  @Override
  public Class<Prepared> type() {
    return Prepared.class;
  }

  @Override
  public void write(Prepared prepared, DataOutput out) throws IOException {
    out.writeLong(prepared.fence());
    Fields.writeList(prepared.chunks(), Fields::writeUuid, out);
    Fields.writeList(prepared.bundles(), PreparedCodec::writeBundle, out);
    Fields.writeList(prepared.referred(), DECISIONS::write, out);
    Fields.writeList(prepared.spans().entrySet(), PreparedCodec::writeSpan, out);
    out.writeBoolean(prepared.refusals());
    out.writeLong(prepared.heard());
  }

  @Override
  public Prepared read(DataInput in) throws IOException {
    return new Prepared(
        in.readLong(),
        Fields.readList(Fields::readUuid, in),
        Fields.readList(PreparedCodec::readBundle, in),
        Fields.readList(from -> (Decision.Referred) DECISIONS.read(from), in),
        Fields.readList(PreparedCodec::readSpan, in).stream()
            .collect(Collectors.toMap(Map.Entry::getKey, Map.Entry::getValue)),
        in.readBoolean(),
        in.readLong());
  }

  private static void writeBundle(BundleRef bundle, DataOutput out) throws IOException {
    Fields.writeUuid(bundle.id(), out);
    out.writeInt(bundle.size());
    Fields.writeBytes(bundle.sha256(), out);
  }

  private static BundleRef readBundle(DataInput in) throws IOException {
    return new BundleRef(Fields.readUuid(in), in.readInt(), Fields.readBytes(in));
  }

  private static void writeSpan(Map.Entry<InputPartition, Span> span, DataOutput out)
      throws IOException {
    Fields.writePartition(span.getKey(), out);
    out.writeLong(span.getValue().first());
    out.writeLong(span.getValue().next());
    out.writeLong(span.getValue().clearUntil());
  }

  private static Map.Entry<InputPartition, Span> readSpan(DataInput in) throws IOException {
    return Map.entry(
        Fields.readPartition(in), new Span(in.readLong(), in.readLong(), in.readLong()));
  }
}
