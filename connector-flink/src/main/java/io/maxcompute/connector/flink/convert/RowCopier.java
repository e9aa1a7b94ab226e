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
  private final FieldCopier values;

  /** Copies {@code copied}, which are data columns of the table that {@code declared} has. */
  public RowCopier(RowType declared, WriteSpec spec, List<Column> copied, ZoneId zone) {
    partition = new PartitionFields(declared, spec);
    values =
        new FieldCopier(
            declared,
            copied,
            copied.stream().mapToInt(spec.table().columns()::indexOf).toArray(),
            zone);
  }

  /** Begins a row and fills it. The caller ends it. */
  public BatchBuilder begin(RowData row, RowSink sink) {
    BatchBuilder builder = sink.beginRow(partition.read(row));
    values.copy(row, builder);
    return builder;
  }
}
