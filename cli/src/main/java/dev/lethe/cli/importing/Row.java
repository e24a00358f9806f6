package dev.lethe.cli.importing;

import dev.lethe.core.command.Reason;
import dev.lethe.operators.flink.Codec;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A row on its way from the source to the writer that is chained to it.
 *
 * @param place its table's oid and its ctid
 * @param write the command's JSON; empty if there is a reason against sending it
 */
public record Row(Range range, String place, byte[] write, @Nullable Reason against) {
  /** Flink wants a serializer for each stream. This one fails the job if a row leaves its task. */
  public static final class Unwritable implements Codec<Row> {
    private static final long serialVersionUID = 1L;

    @Override
    public Class<Row> type() {
      return Row.class;
    }

    @Override
    public void write(Row row, DataOutput out) throws IOException {
      throw new IOException("a clear row must not be written anywhere");
    }

    @Override
    public Row read(DataInput in) throws IOException {
      throw new IOException("no row was ever written");
    }
  }
}
