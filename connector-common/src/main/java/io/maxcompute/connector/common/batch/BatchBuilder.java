package io.maxcompute.connector.common.batch;

import io.maxcompute.connector.common.type.Column;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Collects rows: write at most one value to each {@link #column}, then call {@link #endRow}. After
 * an exception, call {@link #discardRow} before going on.
 */
public final class BatchBuilder {
  private final Batch batch;
  private final ColumnWriter[] writers;
  private final RowSize size = new RowSize();
  private final int minRowBytes;

  /**
   * @param maxFieldSize the most bytes in one string or binary value
   */
  public BatchBuilder(List<Column> columns, long maxFieldSize) {
    batch = new Batch(columns);
    writers = new ColumnWriter[columns.size()];
    int bytes = 0;
    for (int i = 0; i < writers.length; i++) {
      String nullRule = columns.get(i).nullable() ? null : "the column is NOT NULL";
      writers[i] = new ColumnWriter(batch.column(i), nullRule, maxFieldSize, size);
      bytes += batch.column(i).memory().minValueBytes();
    }
    minRowBytes = bytes;
  }

  /** The same object for the builder's whole life. */
  public ColumnWriter column(int index) {
    return writers[index];
  }

  /** Writes a value from a vector of the column's own type, without checking it again. */
  public void copy(int column, Vector from, int row) {
    size.add(ValueCopier.append(from, row, batch.column(column).memory()));
  }

  /** Whether the unfinished row has a value other than NULL in this column. */
  public boolean hasValue(int column) {
    ColumnMemory memory = batch.column(column).memory();
    return memory.count > batch.rowCount() && !memory.isNull(batch.rowCount());
  }

  /** What the unfinished row has in this column, as a plain value. */
  public @Nullable Object valueOf(int column) {
    return hasValue(column) ? batch.column(column).get(batch.rowCount()) : null;
  }

  /** Completes the row, with NULL in the columns that were not written. */
  public void endRow() {
    int rows = batch.rowCount() + 1;
    for (ColumnWriter writer : writers) {
      writer.fillTo(rows);
    }
    batch.setRowCount(rows);
    size.endRow(minRowBytes);
  }

  /** Forgets whatever was written since the last complete row. */
  public void discardRow() {
    batch.dropIncompleteRow();
    size.discardRow();
  }

  public int rowCount() {
    return batch.rowCount();
  }

  /** About the bytes that the complete rows take, in constant time. */
  public long sizeInBytes() {
    return size.completeBytes();
  }

  /** The complete rows, always as the same object. Use it between rows. */
  public Batch batch() {
    return batch;
  }

  /** Removes all rows, and keeps the buffers for the next ones. */
  public void reset() {
    batch.clear();
    size.reset();
  }
}
