package dev.lethe.operators.codec;

import static java.util.Objects.requireNonNull;

import dev.lethe.core.command.Reason;
import dev.lethe.core.input.InputPartition;
import dev.lethe.core.input.Lane;
import dev.lethe.core.input.Origin;
import dev.lethe.core.input.Place;
import dev.lethe.core.subject.Ref;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Pieces that several codecs share. */
final class Fields {
  private static final int ABSENT = -1;

  private Fields() {}

  interface Writer<T> {
    void write(T value, DataOutput out) throws IOException;
  }

  interface Reader<T> {
    T read(DataInput in) throws IOException;
  }

  static <T> void writeList(Collection<T> values, Writer<T> writer, DataOutput out)
      throws IOException {
    out.writeInt(values.size());
    for (T value : values) {
      writer.write(value, out);
    }
  }

  static <T> List<T> readList(Reader<T> reader, DataInput in) throws IOException {
    List<T> values = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      values.add(reader.read(in));
    }
    return values;
  }

  static <T> void writeOptional(@Nullable T value, Writer<T> writer, DataOutput out)
      throws IOException {
    out.writeBoolean(value != null);
    if (value != null) {
      writer.write(value, out);
    }
  }

  static <T> @Nullable T readOptional(Reader<T> reader, DataInput in) throws IOException {
    return in.readBoolean() ? reader.read(in) : null;
  }

  static void writeBytes(byte @Nullable [] bytes, DataOutput out) throws IOException {
    out.writeInt(bytes == null ? ABSENT : bytes.length);
    if (bytes != null) {
      out.write(bytes);
    }
  }

  static byte @Nullable [] readOptionalBytes(DataInput in) throws IOException {
    int length = in.readInt();
    if (length == ABSENT) {
      return null;
    }
    byte[] bytes = new byte[length];
    in.readFully(bytes);
    return bytes;
  }

  static byte[] readBytes(DataInput in) throws IOException {
    return requireNonNull(readOptionalBytes(in));
  }

  static void writeUuid(UUID id, DataOutput out) throws IOException {
    out.writeLong(id.getMostSignificantBits());
    out.writeLong(id.getLeastSignificantBits());
  }

  static UUID readUuid(DataInput in) throws IOException {
    return new UUID(in.readLong(), in.readLong());
  }

  static void writeRef(Ref ref, DataOutput out) throws IOException {
    out.writeLong(ref.a());
    out.writeLong(ref.b());
    out.writeLong(ref.c());
    out.writeLong(ref.d());
  }

  static Ref readRef(DataInput in) throws IOException {
    return new Ref(in.readLong(), in.readLong(), in.readLong(), in.readLong());
  }

  static void writePartition(InputPartition partition, DataOutput out) throws IOException {
    out.writeBoolean(partition.lane() == Lane.COMMANDS);
    out.writeInt(partition.number());
  }

  static InputPartition readPartition(DataInput in) throws IOException {
    return new InputPartition(in.readBoolean() ? Lane.COMMANDS : Lane.WRITES, in.readInt());
  }

  static void writePlace(Place place, DataOutput out) throws IOException {
    writePartition(place.partition(), out);
    out.writeLong(place.offset());
  }

  static Place readPlace(DataInput in) throws IOException {
    return new Place(readPartition(in), in.readLong());
  }

  static void writeOrigin(Origin origin, DataOutput out) throws IOException {
    out.writeLong(origin.fence());
    writePlace(origin.place(), out);
    out.writeLong(origin.sentAtMs());
    out.writeBoolean(origin.clear());
    writeOptional(origin.ticket(), Fields::writeUuid, out);
  }

  static Origin readOrigin(DataInput in) throws IOException {
    return new Origin(
        in.readLong(),
        readPlace(in),
        in.readLong(),
        in.readBoolean(),
        readOptional(Fields::readUuid, in));
  }

  static void writeReason(Reason reason, DataOutput out) throws IOException {
    out.writeUTF(reason.code());
    out.writeUTF(reason.message());
  }

  static Reason readReason(DataInput in) throws IOException {
    return new Reason(in.readUTF(), in.readUTF());
  }

  static void writeTime(@Nullable Long timeMs, DataOutput out) throws IOException {
    writeOptional(timeMs, (time, to) -> to.writeLong(time), out);
  }

  static @Nullable Long readTime(DataInput in) throws IOException {
    return readOptional(DataInput::readLong, in);
  }

  static void writeText(@Nullable String text, DataOutput out) throws IOException {
    writeOptional(text, (value, to) -> to.writeUTF(value), out);
  }

  static @Nullable String readText(DataInput in) throws IOException {
    return readOptional(from -> from.readUTF(), in);
  }
}
