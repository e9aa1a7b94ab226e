package io.maxcompute.connector.spark.write;

import io.maxcompute.connector.common.http.TransferStats;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.write.route.RowSink;
import io.maxcompute.connector.spark.convert.PartitionColumns;
import io.maxcompute.connector.spark.convert.RowWriter;
import io.maxcompute.connector.spark.runtime.Tasks;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.WriterCommitMessage;

/** Feeds one task's rows to a sink, which uploads them once Spark lets this attempt commit. */
abstract class RowSinkWriter implements DataWriter<InternalRow> {
  private final RowWriter data;
  private final PartitionColumns partition;
  private final RowSink sink;
  private final TransferStats stats;
  private final WriteMetrics metrics;
  private long rows;

  RowSinkWriter(WriteJob job, RowSink sink, MaxCompute service, WriteMetrics metrics) {
    this.data = job.dataColumns();
    this.partition = job.partitionColumns();
    this.sink = sink;
    this.stats = service.stats();
    this.metrics = metrics;
    Tasks.awaitNewsOfEarlierFailure();
  }

  /** Sends the spooled rows, and returns what the driver needs to commit them. */
  abstract TaskMessage upload();

  void endRow(InternalRow row) {
    sink.endRow();
  }

  @Override
  public final void write(InternalRow row) {
    data.write(row, sink.beginRow(partition.dynamicValues(row)));
    endRow(row);
    rows++;
  }

  @Override
  public final WriterCommitMessage commit() {
    TaskMessage result = upload();
    metrics.add(rows, stats);
    return result;
  }

  @Override
  public final void abort() {
    // Spark closes the writer next, which drops its rows.
  }
}
