package dev.lethe.cli.importing;

import java.io.Serializable;
import java.util.List;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.connector.base.DeliveryGuarantee;
import org.apache.flink.connector.jdbc.core.datastream.source.JdbcSource;
import org.apache.flink.connector.jdbc.core.datastream.source.enumerator.splitter.PreparedSplitterEnumerator;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** The Flink job: a JDBC source, chained to writers that seal each row and send it to Lethe. */
final class ImportJob {
  static final String NAME = "Lethe import";

  private static final int ROWS_PER_FETCH = 256;

  private ImportJob() {}

  static void build(
      StreamExecutionEnvironment env,
      Source source,
      String query,
      List<Range> ranges,
      RowReader reader,
      SealedWrites sink) {
    ConnectionPerThread connections = new ConnectionPerThread(source);
    JdbcSource<Row> rows =
        JdbcSource.<Row>builder()
            .setConnectionProvider(connections)
            .setSplitter(
                PreparedSplitterEnumerator.of(
                    query, ranges.stream().map(Table::bounds).toArray(Serializable[][]::new)))
            // Within a transaction the driver streams a range, where it would otherwise load it.
            .setAutoCommit(false)
            .setResultSetFetchSize(ROWS_PER_FETCH)
            .setSplitReaderFetchBatchSize(ROWS_PER_FETCH)
            .setDeliveryGuarantee(DeliveryGuarantee.AT_LEAST_ONCE)
            .setResultExtractor(reader)
            .setTypeInformation(RowReader.TYPE)
            .build();
    env.fromSource(rows, WatermarkStrategy.noWatermarks(), "pgvector table")
        .uid("lethe-import-source")
        .sinkTo(sink)
        .name("Sealed writes")
        .uid("lethe-import-sink");
    // The connector has opened one, to name the source in Flink's lineage.
    connections.closeConnection();
  }
}
