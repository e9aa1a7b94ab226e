package io.maxcompute.connector.flink.convert;

import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.write.route.RowSink;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.time.ZoneId;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.RowType;

/** Copies Flink's rows straight into the column buffers of a write. One thread uses it. */
public final class RowCopier {
  private final PartitionFields partition;
  private final int[] fields;
  private final int[] columns;
  private final FieldWriter[] writers;

  /** Copies {@code copied}, which are data columns of the table that {@code declared} has. */
  public RowCopier(RowType declared, WriteSpec spec, List<Column> copied, ZoneId zone) {
    partition = new PartitionFields(declared, spec);
    fields =
        copied.stream()
            .mapToInt(column -> DeclaredSchema.indexOf(declared, column.name()))
            .toArray();
    columns = copied.stream().mapToInt(spec.table().columns()::indexOf).toArray();
    writers = new FieldWriter[fields.length];
    for (int i = 0; i < writers.length; i++) {
      writers[i] = new FieldWriter(declared.getTypeAt(fields[i]), copied.get(i).type(), zone);
    }
  }

  /** Begins a row and fills it. The caller ends it. */
  public BatchBuilder begin(RowData row, RowSink sink) {
    BatchBuilder builder = sink.beginRow(partition.read(row));
    for (int i = 0; i < writers.length; i++) {
      writers[i].write(row, fields[i], builder.column(columns[i]));
    }
    return builder;
  }
}
