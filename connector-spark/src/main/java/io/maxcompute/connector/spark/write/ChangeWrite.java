package io.maxcompute.connector.spark.write;

import io.maxcompute.connector.common.config.Settings;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.write.route.RowChange;
import io.maxcompute.connector.common.write.route.WriteHandle;
import io.maxcompute.connector.common.write.statement.RowStatement;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DeltaBatchWrite;
import org.apache.spark.sql.connector.write.DeltaWrite;
import org.apache.spark.sql.connector.write.DeltaWriter;
import org.apache.spark.sql.connector.write.DeltaWriterFactory;
import org.apache.spark.sql.connector.write.LogicalWriteInfo;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * Stages the rows that a statement changes in a Delta table.
 *
 * @param known what the plan does; null until {@link ChangeOptimizer} has looked
 */
record ChangeWrite(
    Settings settings,
    TableInfo table,
    RowStatement statement,
    LogicalWriteInfo info,
    @Nullable RowChange known)
    implements DeltaWrite {
  ChangeWrite knowing(RowChange change) {
    return new ChangeWrite(settings, table, statement, info, change);
  }

  @Override
  public DeltaBatchWrite toBatch() {
    if (table.kind() != TableInfo.Kind.DELTA) {
      throw statement.refusal(table);
    }
    RowChange change =
        known != null
            ? known
            : RowChange.of(
                table, List.of(info.schema().fieldNames()), statement == RowStatement.MERGE);
    return new Staging(
        WriteJob.ofChange(settings, change, info.schema()), info.rowIdSchema().orElseThrow());
  }

  @Override
  public String description() {
    return toString();
  }

  @Override
  public String toString() {
    return "MaxCompute "
        + statement
        + " "
        + table.id()
        + (known == null || known.assigned().isEmpty()
            ? ""
            : " SET " + Columns.names(known.assigned()))
        + ", staged, which is billed";
  }

  private static final class Staging extends MaxComputeBatchWrite implements DeltaBatchWrite {
    private final WriteJob job;
    private final StructType rowId;

    Staging(WriteJob job, StructType rowId) {
      super(job);
      this.job = job;
      this.rowId = rowId;
    }

    @Override
    public DeltaWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
      return new Writers(job, rowId, begin(info), new WriteMetrics());
    }
  }

  private record Writers(WriteJob job, StructType rowId, WriteHandle handle, WriteMetrics metrics)
      implements DeltaWriterFactory {
    @Override
    public DeltaWriter<InternalRow> createWriter(int task, long taskId) {
      return new ChangeDataWriter(job, rowId, handle, task, metrics);
    }
  }
}
