package io.maxcompute.connector.spark.write;

import static java.util.Objects.requireNonNull;

import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.http.TransferStats;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.write.BatchWrite;
import io.maxcompute.connector.common.write.route.RowChange;
import io.maxcompute.connector.common.write.route.TaskWriter;
import io.maxcompute.connector.common.write.route.WriteHandle;
import io.maxcompute.connector.spark.convert.PartitionColumns;
import io.maxcompute.connector.spark.convert.RowWriter;
import io.maxcompute.connector.spark.runtime.Tasks;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DeltaWriter;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** Feeds one task's changes to the staging table. */
final class ChangeDataWriter implements DeltaWriter<InternalRow> {
  private final TaskWriter writer;
  private final TransferStats stats;
  private final WriteMetrics metrics;
  private final RowWriter oldKey;
  private final PartitionColumns oldPartition;
  private final int[] oldKeyPositions;
  private final int[] updatedPositions;

  // A DELETE has no new rows, and an update that moves none has no new partition.
  private final @Nullable RowWriter updated;
  private final @Nullable RowWriter inserted;
  private final @Nullable PartitionColumns newPartition;
  private long rows;

  ChangeDataWriter(
      WriteJob job, StructType rowId, WriteHandle handle, int task, WriteMetrics metrics) {
    this.metrics = metrics;
    RowChange change = requireNonNull(job.spec().change());
    StructType id = new StructType();
    for (StructField field : rowId.fields()) {
      id = id.add(RowChange.columnOf(field.name()), field.dataType());
    }
    oldKey = writerOf(change.key(), id, job);
    oldPartition = new PartitionColumns(id, job.table(), PartitionSpec.NONE);
    oldKeyPositions = change.oldKeyPositions();
    updatedPositions = change.positionsOf(change.updated());
    updated = job.schema().isEmpty() ? null : writerOf(change.updated(), job.schema(), job);
    inserted = change.inserts() ? job.dataColumns() : null;
    newPartition = change.inserts() || change.movesRows() ? job.partitionColumns() : null;
    MaxCompute service = Tasks.connect(job.settings());
    stats = service.stats();
    writer =
        new BatchWrite(service, job.spec())
            .openTask(handle, task, Tasks.attempt(), Tasks.spoolDirectory());
  }

  private static RowWriter writerOf(List<Column> columns, StructType schema, WriteJob job) {
    return new RowWriter(
        schema, columns, List.of(schema.fieldNames()), job.table().id().toString());
  }

  @Override
  public void insert(InternalRow row) {
    requireNonNull(inserted)
        .write(row, writer.beginRow(requireNonNull(newPartition).dynamicValues(row)));
    endRow();
  }

  @Override
  public void update(InternalRow metadata, InternalRow id, InternalRow row) {
    List<@Nullable String> from = oldPartition.dynamicValues(id);
    BatchBuilder to =
        writer.beginUpdate(from, newPartition == null ? from : newPartition.dynamicValues(row));
    requireNonNull(updated).write(row, to, updatedPositions);
    oldKey.write(id, to, oldKeyPositions);
    endRow();
  }

  @Override
  public void delete(InternalRow metadata, InternalRow id) {
    oldKey.write(id, writer.beginDelete(oldPartition.dynamicValues(id)), oldKeyPositions);
    endRow();
  }

  private void endRow() {
    writer.endRow();
    rows++;
  }

  @Override
  public WriterCommitMessage commit() {
    TaskMessage result = TaskMessage.of(writer.finish());
    metrics.add(rows, stats);
    return result;
  }

  @Override
  public void abort() {
    // Spark closes the writer next, which drops its rows.
  }

  @Override
  public void close() {
    writer.close();
  }
}
