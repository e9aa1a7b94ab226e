package io.maxcompute.connector.flink.convert;

import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.type.Column;
import java.time.ZoneId;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/** Copies the fields that are named like some columns into the column buffers of a write. */
final class FieldCopier {
  private final int[] fields;
  private final int[] targets;
  private final FieldWriter[] writers;

  /** {@code targets} has each column's place in the builder. */
  FieldCopier(RowType declared, List<Column> columns, int[] targets, ZoneId zone) {
    this.targets = targets;
    fields =
        columns.stream().mapToInt(each -> DeclaredSchema.indexOf(declared, each.name())).toArray();
    writers = new FieldWriter[fields.length];
    for (int i = 0; i < writers.length; i++) {
      writers[i] = new FieldWriter(declared.getTypeAt(fields[i]), columns.get(i).type(), zone);
    }
  }

  void copy(RowData row, BatchBuilder to) {
    for (int i = 0; i < writers.length; i++) {
      writers[i].write(row, fields[i], to.column(targets[i]));
    }
  }
}
