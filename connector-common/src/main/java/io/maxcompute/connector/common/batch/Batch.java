package io.maxcompute.connector.common.batch;

import io.maxcompute.connector.common.type.Column;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows held column by column. A decoder or a builder refills it; one thread uses it at a time. */
public final class Batch {
  private final List<Column> columns;
  private final Vector[] vectors;
  private int rowCount;
  private byte[] body = Bytes.EMPTY;
  private long[] fingerprints = {};
  private @Nullable Batch firstColumns;

  public Batch(List<Column> columns) {
    this.columns = List.copyOf(columns);
    this.vectors =
        columns.stream()
            .map(column -> new Vector(column.name(), column.type()))
            .toArray(Vector[]::new);
  }

  private Batch(Batch whole, int count) {
    columns = whole.columns.subList(0, count);
    vectors = Arrays.copyOf(whole.vectors, count);
  }

  /**
   * A batch that shares the first vectors of this one, for a decoder that fills only those. It has
   * its own row count.
   */
  public Batch firstColumns(int count) {
    if (count == vectors.length) {
      return this;
    }
    if (firstColumns == null || firstColumns.vectors.length != count) {
      firstColumns = new Batch(this, count);
    }
    return firstColumns;
  }

  public List<Column> columns() {
    return columns;
  }

  public Vector column(int index) {
    return vectors[index];
  }

  public int rowCount() {
    return rowCount;
  }

  /** One row as the plain objects of {@link Vector#get}. */
  public List<@Nullable Object> row(int row) {
    List<@Nullable Object> values = new ArrayList<>(vectors.length);
    for (Vector vector : vectors) {
      values.add(vector.get(row));
    }
    return values;
  }

  /** Bytes that the rows take. */
  public long sizeInBytes() {
    long bytes = 0;
    for (Vector vector : vectors) {
      bytes += vector.memory().usedBytes();
    }
    return bytes;
  }

  /** Bytes of the buffers held, used or not. */
  public long retainedBytes() {
    long bytes = (long) body.length + (firstColumns == null ? 0 : firstColumns.body.length);
    for (Vector vector : vectors) {
      bytes += vector.memory().retainedBytes();
    }
    return bytes;
  }

  /** Removes all rows. */
  public void clear() {
    for (Vector vector : vectors) {
      vector.memory().clear(rowCount > 0);
    }
    rowCount = 0;
  }

  /** For whoever fills the vectors, and for a batch of no columns: declares the number of rows. */
  public void setRowCount(int rowCount) {
    this.rowCount = rowCount;
  }

  /** For whoever appends to the vectors: drops all that follows the declared rows. */
  public void dropIncompleteRow() {
    for (Vector vector : vectors) {
      vector.memory().truncate(rowCount);
    }
  }

  /** Drops the first rows of a batch that borrows an Arrow message. */
  public void dropFirst(int rows) {
    for (Vector vector : vectors) {
      vector.memory().dropFirst(rows);
    }
    rowCount -= rows;
    System.arraycopy(fingerprints, rows, fingerprints, 0, rowCount);
  }

  /**
   * A hash of the split's rows up to this one, for a split that needs it to resume. For other
   * splits the value is meaningless.
   */
  public long fingerprint(int row) {
    return row < fingerprints.length ? fingerprints[row] : 0;
  }

  /** Gives each row the sum of {@code before} and the hashes of the rows up to it. */
  public void takeFingerprints(long before) {
    if (fingerprints.length < rowCount) {
      fingerprints = new long[rowCount];
    }
    RowHashes.of(vectors, rowCount, fingerprints);
    long sum = before;
    for (int row = 0; row < rowCount; row++) {
      sum += fingerprints[row];
      fingerprints[row] = sum;
    }
  }

  /** Takes over the rows that a decoder has put into {@link #firstColumns}. */
  public void adopt(Batch first) {
    rowCount = first.rowCount;
    fingerprints = first.fingerprints;
  }

  /** For the Arrow decoder: empties the batch and gives up the array that its vectors borrowed. */
  public byte[] takeBody() {
    clear();
    byte[] taken = body;
    body = Bytes.EMPTY;
    return taken;
  }

  /** For the Arrow decoder: keeps the array that the vectors borrow, for the next refill. */
  public void keepBody(byte[] body) {
    this.body = body;
  }
}
