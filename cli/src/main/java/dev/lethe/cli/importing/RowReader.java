package dev.lethe.cli.importing;

import dev.lethe.core.command.Rejection;
import dev.lethe.operators.flink.CodecType;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.connector.jdbc.core.datastream.source.reader.extractor.ResultExtractor;

/** Reads the rows of {@link Table#query}. */
record RowReader(Mapping mapping, Instant fallbackTime) implements ResultExtractor<Row> {
  static final TypeInformation<Row> TYPE = new CodecType<>(new Row.Unwritable());

  @Override
  public Row extract(ResultSet row) throws SQLException {
    int last = row.getMetaData().getColumnCount();
    Range range = new Range(row.getLong(last - 2), row.getLong(last - 1), row.getLong(last));
    String place = row.getString(last - 3);
    try {
      return new Row(range, place, mapping.write(row, fallbackTime), null);
    } catch (Rejection rejection) {
      return new Row(range, place, new byte[0], rejection.reason());
    }
  }
}
