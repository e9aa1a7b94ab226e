package io.maxcompute.connector.spark.convert;

import io.maxcompute.connector.common.MaxComputeException;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.common.table.PartitionValues;
import io.maxcompute.connector.common.table.TableInfo;
import io.maxcompute.connector.common.type.Column;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Takes the partition values out of rows. Text is made only when a value differs from the last. */
public final class PartitionColumns {
  private final TableInfo table;
  private final PartitionSpec fixed;
  private final List<Key> keys = new ArrayList<>();
  private final List<@Nullable String> dynamicValues = new ArrayList<>();

  /**
   * @param fixed keys that the rows may lack, and must otherwise agree with
   */
  public PartitionColumns(StructType schema, TableInfo table, PartitionSpec fixed) {
    this.table = table;
    this.fixed = fixed;
    for (Column column : table.partitionColumns()) {
      int position = SparkTypes.indexOf(schema, column.name());
      boolean dynamic = fixed.get(column.name()) == null;
      if (position >= 0) {
        keys.add(
            new Key(
                column,
                position,
                schema.fields()[position].dataType(),
                dynamic ? dynamicValues.size() : -1));
      } else if (dynamic && column.generateExpression() == null) {
        throw new MaxComputeException(
            "Cannot write to "
                + table.id()
                + ": the data lacks the partition column "
                + column.name()
                + ". Add it, or give its value in the option 'partition'.");
      }
      if (dynamic) {
        dynamicValues.add(null);
      }
    }
  }

  /** The row's values for the keys that are not fixed, in a list that the next call reuses. */
  public List<@Nullable String> dynamicValues(InternalRow row) {
    for (int i = 0; i < keys.size(); i++) {
      keys.get(i).take(row);
    }
    return dynamicValues;
  }

  private final class Key {
    private final Column column;
    private final int position;
    private final DataType type;
    private final boolean isText;
    private final int dynamicIndex;
    private @Nullable Object last;

    Key(Column column, int position, DataType type, int dynamicIndex) {
      if (!PartitionRows.hasText(type)) {
        throw new MaxComputeException(
            "Cannot write "
                + type.sql()
                + " to partition column "
                + column.name()
                + " of "
                + table.id()
                + ". Cast it to "
                + SparkTypes.toSpark(column.type()).sql()
                + " first.");
      }
      this.column = column;
      this.position = position;
      this.type = type;
      this.isText = ValueWriters.isText(type);
      this.dynamicIndex = dynamicIndex;
    }

    void take(InternalRow row) {
      Object value =
          row.isNullAt(position)
              ? null
              : isText ? row.getUTF8String(position) : row.get(position, type);
      if (value == null || !value.equals(last)) {
        change(value);
      }
    }

    private void change(@Nullable Object value) {
      String text = PartitionRows.toText(value, type);
      if (dynamicIndex >= 0) {
        dynamicValues.set(dynamicIndex, text);
      } else if ((text != null || column.generateExpression() == null)
          && !PartitionValues.same(
              column, PartitionValues.checkWritable(column, text), fixed.value(column.name()))) {
        throw new MaxComputeException(
            "Cannot write a row with "
                + column.name()
                + "='"
                + text
                + "' to partition "
                + fixed
                + " of "
                + table.id()
                + ". Filter such rows out, or do not fix that key.");
      }
      last = value instanceof UTF8String bytes ? bytes.copy() : value;
    }
  }
}
