package io.maxcompute.connector.spark.convert;

import io.maxcompute.connector.common.batch.BatchBuilder;
import io.maxcompute.connector.common.table.Columns;
import io.maxcompute.connector.common.type.Column;
import java.util.List;
import java.util.stream.Stream;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.StructType;

/** Copies Spark rows to a table's data columns, which it matches by name. */
public final class RowWriter {
  private final int[] positions;
  private final ValueWriter[] writers;

  /**
   * Fails unless the schema has every column, in a type that can be written to it.
   *
   * @param otherNames the fields that may be there besides, such as partition keys
   */
  public RowWriter(StructType schema, List<Column> columns, List<String> otherNames, String table) {
    ValueWriters factory = new ValueWriters(table);
    factory.rejectUnknownFields(
        schema, Stream.concat(Columns.names(columns).stream(), otherNames.stream()).toList(), "");
    positions = factory.positions(schema, columns, "");
    writers = factory.writers(schema, positions, columns, "");
  }

  /** Writes the values, and leaves it to the caller to end the row. */
  public void write(InternalRow row, BatchBuilder to) {
    for (int i = 0; i < writers.length; i++) {
      ValueWriter.write(writers[i], row, positions[i], to.column(i));
    }
  }

  /**
   * As {@link #write(InternalRow, BatchBuilder)}, with a position in the builder for each column.
   */
  public void write(InternalRow row, BatchBuilder to, int[] targets) {
    for (int i = 0; i < writers.length; i++) {
      ValueWriter.write(writers[i], row, positions[i], to.column(targets[i]));
    }
  }
}
