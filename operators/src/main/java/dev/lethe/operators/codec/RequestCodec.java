package dev.lethe.operators.codec;

import dev.lethe.core.input.Origin;
import dev.lethe.core.subject.Ref;
import dev.lethe.core.subject.Request;
import dev.lethe.operators.flink.Codec;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/**
 * A request on its way to its subject's task. Checkpoints are aligned, so it is in none of them.
 */
public final class RequestCodec implements Codec<Request> {
  private static final long serialVersionUID = 1L;

  @Override
  public Class<Request> type() {
    return Request.class;
  }

  @Override
  public void write(Request request, DataOutput out) throws IOException {
    Fields.writeOrigin(request.origin(), out);
    Fields.writeRef(request.ref(), out);
    if (request instanceof Request.Write write) {
      out.writeByte('W');
      out.writeUTF(write.basis());
      Fields.writeOptional(write.timeMs(), (time, to) -> to.writeLong(time), out);
      Fields.writeOptional(write.memoryId(), (id, to) -> to.writeUTF(id), out);
      Fields.writeBytes(write.plaintext(), out);
    } else if (request instanceof Request.Erase erase) {
      out.writeByte('E');
      out.writeUTF(erase.basis());
      Fields.writeBytes(erase.digest(), out);
      out.writeLong(erase.receivedAtMs());
      Fields.writeBytes(erase.sealedSalt(), out);
    } else if (request instanceof Request.Reopen reopen) {
      out.writeByte('O');
      out.writeUTF(reopen.basis());
      Fields.writeBytes(reopen.digest(), out);
    } else {
      out.writeByte('X');
      Request.Rejected rejected = (Request.Rejected) request;
      Fields.writeRef(rejected.about(), out);
      Fields.writeReason(rejected.reason(), out);
    }
  }

  @Override
  public Request read(DataInput in) throws IOException {
    Origin origin = Fields.readOrigin(in);
    Ref ref = Fields.readRef(in);
    return switch (in.readByte()) {
      case 'W' ->
          new Request.Write(
              origin,
              ref,
              in.readUTF(),
              Fields.readOptional(DataInput::readLong, in),
              Fields.readOptional(from -> from.readUTF(), in),
              Fields.readBytes(in));
      case 'E' ->
          new Request.Erase(
              origin,
              ref,
              in.readUTF(),
              Fields.readOptionalBytes(in),
              in.readLong(),
              Fields.readBytes(in));
      case 'O' -> new Request.Reopen(origin, ref, in.readUTF(), Fields.readOptionalBytes(in));
      case 'X' -> new Request.Rejected(origin, Fields.readRef(in), Fields.readReason(in));
      default -> throw new IOException("unknown kind of request");
    };
  }
}
