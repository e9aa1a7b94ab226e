package io.maxcompute.connector.emulator.data;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows {@code from} up to {@code to} of some columns. */
public record Batch(List<Column> columns, int from, int to) {
  static final int MAX_ROWS = 4096;
  static final int MAX_BYTES = 4 << 20;

  public int rows() {
    return to - from;
  }

  public long bytes() {
    long total = 0;
    for (Column column : columns) {
      total += column.bytes(from, to);
    }
    return total;
  }

  public Batch slice(int skip, int count) {
    return new Batch(columns, from + skip, from + skip + count);
  }

  /** As many leading rows as make a batch of ordinary size; at least one. */
  public Batch head() {
    Batch head = slice(0, Math.min(rows(), MAX_ROWS));
    while (head.rows() > 1 && head.bytes() > MAX_BYTES) {
      head = slice(0, head.rows() / 2);
    }
    return head;
  }

  /** The columns at these positions of the schema; NULLs for any added since the rows were. */
  public Batch select(List<Field> schema, List<Integer> positions) {
    List<Column> selected = new ArrayList<>();
    for (int position : positions) {
      if (position < columns.size()) {
        selected.add(columns.get(position));
      } else {
        selected.add(Column.ofNulls(schema.get(position).type(), to));
      }
    }
    return new Batch(selected, from, to);
  }

  /** The row at this position of the columns, as Java values. */
  public List<@Nullable Object> row(int row) {
    List<@Nullable Object> values = new ArrayList<>(columns.size());
    for (Column column : columns) {
      values.add(Values.get(column, row));
    }
    return values;
  }
}
