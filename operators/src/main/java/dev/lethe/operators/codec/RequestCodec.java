package dev.lethe.operators.codec;

import dev.lethe.core.command.CommandParser;
import dev.lethe.core.command.CommandWriter;
import dev.lethe.core.command.Subject;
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
      Fields.writeList(write.others(), Fields::writeRef, out);
      out.writeUTF(write.basis());
      Fields.writeTime(write.timeMs(), out);
      Fields.writeText(write.memoryId(), out);
      Fields.writeText(write.purpose(), out);
      Fields.writeTime(write.expiresMs(), out);
      Fields.writeBytes(write.plaintext(), out);
    } else if (request instanceof Request.Erase erase) {
      out.writeByte('E');
      out.writeUTF(erase.subject().tenant());
      out.writeUTF(erase.subject().id());
      out.writeUTF(erase.basis());
      Fields.writeBytes(erase.digest(), out);
      out.writeLong(erase.receivedAtMs());
      Fields.writeBytes(erase.sealedSalt(), out);
    } else if (request instanceof Request.Other other) {
      out.writeByte('O');
      Fields.writeBytes(CommandWriter.toJson(other.command()), out);
    } else if (request instanceof Request.Expire expire) {
      out.writeByte('T');
      out.writeLong(expire.dueMs());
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
              Fields.readList(Fields::readRef, in),
              in.readUTF(),
              Fields.readTime(in),
              Fields.readText(in),
              Fields.readText(in),
              Fields.readTime(in),
              Fields.readBytes(in));
      case 'E' ->
          new Request.Erase(
              origin,
              ref,
              new Subject(in.readUTF(), in.readUTF()),
              in.readUTF(),
              Fields.readOptionalBytes(in),
              in.readLong(),
              Fields.readBytes(in));
      case 'O' -> new Request.Other(origin, ref, CommandParser.parse(Fields.readBytes(in)));
      case 'T' -> new Request.Expire(origin, ref, in.readLong());
      case 'X' -> new Request.Rejected(origin, Fields.readRef(in), Fields.readReason(in));
      default -> throw new IOException("unknown kind of request");
    };
  }
}
