package dev.lethe.operators.codec;

import dev.lethe.core.merkle.Tile;
import dev.lethe.core.note.Checkpoint;
import dev.lethe.operators.flink.Codec;
import dev.lethe.store.log.LogUpdate;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;

/** Tiles and a tree head on their way to the Object Lock sink. */
public final class LogUpdateCodec implements Codec<LogUpdate> {
  private static final long serialVersionUID = 1L;

  @Override
  public Class<LogUpdate> type() {
    return LogUpdate.class;
  }

  @Override
  public void write(LogUpdate update, DataOutput out) throws IOException {
    Fields.writeList(
        update.tiles(),
        (tile, to) -> {
          to.writeUTF(tile.path());
          Fields.writeBytes(tile.bytes(), to);
        },
        out);
    Fields.writeOptional(
        update.head(),
        (head, to) -> {
          to.writeUTF(head.origin());
          to.writeLong(head.size());
          Fields.writeBytes(head.root(), to);
        },
        out);
  }

  @Override
  public LogUpdate read(DataInput in) throws IOException {
    return new LogUpdate(
        Fields.readList(from -> new Tile(from.readUTF(), Fields.readBytes(from)), in),
        Fields.readOptional(
            from -> new Checkpoint(from.readUTF(), from.readLong(), Fields.readBytes(from)), in));
  }
}
