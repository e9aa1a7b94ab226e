package io.maxcompute.connector.flink.convert;

import io.maxcompute.connector.common.batch.BadValueException;
import io.maxcompute.connector.common.table.PartitionValues;
import io.maxcompute.connector.common.type.Column;
import io.maxcompute.connector.common.write.route.WriteSpec;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;
import org.jspecify.annotations.Nullable;

/** Takes the partition values out of rows. Text is made only when a value changes. */
public final class PartitionFields {
  private final WriteSpec spec;
  private final KeyField[] keys;
  private final List<@Nullable String> dynamicValues;

  private static final class KeyField {
    final Column column;
    final int index;
    final LogicalTypeRoot root;

    /** The key's place among the dynamic values, or -1 if the write fixes it. */
    final int slot;

    @Nullable StringData lastText;
    long lastNumber;
    boolean hasLast;

    KeyField(Column column, int index, LogicalTypeRoot root, int slot) {
      this.column = column;
      this.index = index;
      this.root = root;
      this.slot = slot;
    }
  }

  public PartitionFields(RowType declared, WriteSpec spec) {
    this.spec = spec;
    List<KeyField> found = new ArrayList<>();
    for (Column key : spec.table().partitionColumns()) {
      int index = DeclaredSchema.indexOf(declared, key.name());
      if (index >= 0) {
        found.add(
            new KeyField(
                key,
                index,
                declared.getTypeAt(index).getTypeRoot(),
                spec.dynamicColumns().indexOf(key)));
      }
    }
    keys = found.toArray(KeyField[]::new);
    dynamicValues = Arrays.asList(new String[spec.dynamicColumns().size()]);
  }

  /**
   * The values of the dynamic keys, in a reused list. Refuses a row that contradicts a fixed key.
   */
  public List<@Nullable String> read(RowData row) {
    for (KeyField key : keys) {
      if (row.isNullAt(key.index)) {
        key.hasLast = false;
        // A generated key is derived where a row has none.
        if (key.slot >= 0 || key.column.generateExpression() == null) {
          set(key, null);
        }
      } else if (key.root == LogicalTypeRoot.VARCHAR || key.root == LogicalTypeRoot.CHAR) {
        StringData text = row.getString(key.index);
        if (!key.hasLast || !text.equals(key.lastText)) {
          set(key, PartitionValues.canonical(key.column, text.toString()));
          key.lastText = StringData.fromString(text.toString());
          key.hasLast = true;
        }
      } else {
        long number = number(row, key);
        if (!key.hasLast || number != key.lastNumber) {
          set(key, Long.toString(number));
          key.lastNumber = number;
          key.hasLast = true;
        }
      }
    }
    return dynamicValues;
  }

  private void set(KeyField key, @Nullable String value) {
    if (key.slot >= 0) {
      // A generated key that is NULL is derived instead.
      dynamicValues.set(
          key.slot,
          key.column.generateExpression() == null
              ? spec.orNullPartition(key.column, value)
              : value);
    } else if (value == null
        || !PartitionValues.same(key.column, spec.fixed().value(key.column.name()), value)) {
      throw new BadValueException(
          key.column.name(),
          key.column.type(),
          value == null ? "NULL" : "'" + value + "'",
          "the write is to partition " + spec.fixed() + " of " + spec.table().id());
    }
  }

  private static long number(RowData row, KeyField key) {
    return switch (key.root) {
      case TINYINT -> row.getByte(key.index);
      case SMALLINT -> row.getShort(key.index);
      case INTEGER -> row.getInt(key.index);
      default -> row.getLong(key.index);
    };
  }
}
