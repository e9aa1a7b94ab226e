package io.maxcompute.connector.flink.convert;

import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.write.route.RowChange;
import io.maxcompute.connector.common.write.route.TaskWriter;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.time.ZoneId;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/**
 * Copies the rows of an UPDATE or a DELETE into a staged write. A key column that the statement
 * sets comes a second time, under its {@link RowChange#oldName}. One thread uses it.
 */
public final class ChangeCopier {
  private final PartitionFields oldPartition;
  private final PartitionFields newPartition;
  private final FieldCopier oldKey;
  private final FieldCopier updated;

  public ChangeCopier(RowType fields, WriteSpec spec, RowChange change, ZoneId zone) {
    RowType old = withOldKey(fields);
    oldPartition = new PartitionFields(old, spec);
    newPartition = new PartitionFields(fields, spec);
    oldKey = new FieldCopier(old, change.key(), change.oldKeyPositions(), zone);
    updated = new FieldCopier(fields, change.updated(), change.positionsOf(change.updated()), zone);
  }

  /** The same fields, with the names of each new value and its old one swapped. */
  private static RowType withOldKey(RowType fields) {
    List<String> names = fields.getFieldNames();
    return RowType.of(
        fields.getChildren().toArray(LogicalType[]::new),
        names.stream()
            .map(
                name ->
                    names.contains(RowChange.oldName(name))
                        ? RowChange.oldName(name)
                        : RowChange.columnOf(name))
            .toArray(String[]::new));
  }

  public void write(RowData row, TaskWriter to) {
    BatchBuilder builder;
    if (row.getRowKind() == RowKind.DELETE) {
      builder = to.beginDelete(oldPartition.read(row));
    } else {
      builder = to.beginUpdate(oldPartition.read(row), newPartition.read(row));
      updated.copy(row, builder);
    }
    oldKey.copy(row, builder);
    to.endRow();
  }
}
