package io.maxcompute.connector.spark.write;

import io.maxcompute.connector.common.http.TransferStats;
import io.maxcompute.connector.common.write.RowSink;
import io.maxcompute.connector.spark.convert.PartitionColumns;
import io.maxcompute.connector.spark.convert.RowWriter;
import java.util.function.Supplier;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.WriterCommitMessage;

/** Feeds one task's rows to a sink, which uploads them once Spark lets this attempt commit. */
final class RowSinkWriter implements DataWriter<InternalRow> {
  private final RowWriter data;
  private final PartitionColumns partition;
  private final RowSink sink;
  private final Supplier<TaskMessage> upload;
  private final Runnable discard;
  private final TransferStats stats;
  private final WriteMetrics metrics;
  private long rows;

  RowSinkWriter(
      WriteJob job,
      RowSink sink,
      Supplier<TaskMessage> upload,
      Runnable discard,
      TransferStats stats,
      WriteMetrics metrics) {
    this.data = job.dataColumns();
    this.partition = job.partitionColumns();
    this.sink = sink;
    this.upload = upload;
    this.discard = discard;
    this.stats = stats;
    this.metrics = metrics;
  }

  @Override
  public void write(InternalRow row) {
    data.write(row, sink.beginRow(partition.dynamicValues(row)));
    sink.endRow();
    rows++;
  }

  @Override
  public WriterCommitMessage commit() {
    TaskMessage result = upload.get();
    metrics.add(rows, stats);
    return result;
  }

  @Override
  public void abort() {
    // Spark closes the writer next.
  }

  @Override
  public void close() {
    discard.run();
  }
}
