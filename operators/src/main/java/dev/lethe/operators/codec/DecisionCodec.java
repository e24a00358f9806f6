package dev.lethe.operators.codec;

import dev.lethe.core.subject.Decision;
import dev.lethe.core.subject.MemoryRow;
import dev.lethe.core.subject.Owner;
import dev.lethe.operators.flink.Codec;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** A decision on its way to a writer, or from there to the committer. */
public final class DecisionCodec implements Codec<Decision> {
  private static final long serialVersionUID = 1L;
  private static final RequestCodec REQUESTS = new RequestCodec();

  @Override
  public Class<Decision> type() {
    return Decision.class;
  }

  @Override
  public void write(Decision decision, DataOutput out) throws IOException {
    if (decision instanceof Decision.Referred referred) {
      out.writeByte('C');
      REQUESTS.write(referred.request(), out);
      Fields.writeOptional(
          referred.tally(),
          (count, to) -> {
            to.writeLong(count.generation());
            to.writeLong(count.memories());
          },
          out);
    } else if (decision instanceof Decision.Stored stored) {
      out.writeByte('S');
      writeStored(stored, out);
    } else if (decision instanceof Decision.Refused refused) {
      out.writeByte('R');
      Fields.writeOrigin(refused.origin(), out);
      Fields.writeRef(refused.ref(), out);
      Fields.writeReason(refused.reason(), out);
    } else {
      out.writeByte('X');
      Fields.writeOrigin(decision.origin(), out);
      Fields.writeRef(decision.ref(), out);
      Fields.writeReason(((Decision.Rejected) decision).reason(), out);
    }
  }

  @Override
  public Decision read(DataInput in) throws IOException {
    return switch (in.readByte()) {
      case 'C' ->
          new Decision.Referred(
              REQUESTS.read(in),
              Fields.readOptional(
                  from -> new Decision.Count(from.readLong(), from.readLong()), in));
      case 'S' -> readStored(in);
      case 'R' ->
          new Decision.Refused(Fields.readOrigin(in), Fields.readRef(in), Fields.readReason(in));
      case 'X' ->
          new Decision.Rejected(Fields.readOrigin(in), Fields.readRef(in), Fields.readReason(in));
      default -> throw new IOException("unknown kind of decision");
    };
  }

  private static void writeStored(Decision.Stored stored, DataOutput out) throws IOException {
    Fields.writeOrigin(stored.origin(), out);
    Fields.writeRef(stored.ref(), out);
    out.writeLong(stored.owner().generation());
    Fields.writeBytes(stored.pseudonym(), out);
    out.writeUTF(stored.basis());
    MemoryRow row = stored.row();
    out.writeLong(row.leaf());
    Fields.writeUuid(row.digest(), out);
    out.writeLong(row.fence());
    out.writeLong(row.batch());
    out.writeLong(row.serial());
    out.writeLong(row.timeMs());
    Fields.writeBytes(row.ciphertext(), out);
    Fields.writeTime(stored.expiresMs(), out);
    out.writeBoolean(stored.replaces());
    out.writeLong(stored.heard());
  }

  private static Decision readStored(DataInput in) throws IOException {
    return new Decision.Stored(
        Fields.readOrigin(in),
        new Owner(Fields.readRef(in), in.readLong()),
        Fields.readBytes(in),
        in.readUTF(),
        new MemoryRow(
            in.readLong(),
            Fields.readUuid(in),
            in.readLong(),
            in.readLong(),
            in.readLong(),
            in.readLong(),
            Fields.readBytes(in)),
        Fields.readTime(in),
        in.readBoolean(),
        in.readLong());
  }
}
