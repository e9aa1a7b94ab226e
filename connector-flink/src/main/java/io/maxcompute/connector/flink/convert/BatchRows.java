package io.maxcompute.connector.flink.convert;

import io.maxcompute.connector.common.batch.BadValueException;
import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.batch.Vector;
import io.maxcompute.connector.common.read.Projection;
import io.maxcompute.connector.common.read.ScanReader;
import io.maxcompute.connector.common.table.PartitionSpec;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.columnar.ColumnarRowData;
import org.apache.flink.table.data.columnar.vector.ColumnVector;
import org.apache.flink.table.data.columnar.vector.VectorizedColumnBatch;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;

/** One reusable batch, and a row that moves over it. A row is valid until the next is asked for. */
public final class BatchRows {
  private final Projection projection;
  private final Batch batch;
  private final ColumnarRowData row;
  private final List<PartitionView> partitionKeys = new ArrayList<>();
  private final List<Vector> declaredNotNull = new ArrayList<>();

  /** {@code declared} has a field for each of the projection's output columns. */
  public BatchRows(Projection projection, RowType declared, ZoneId zone) {
    this.projection = projection;
    batch = new Batch(projection.download());
    ColumnVector[] views = new ColumnVector[declared.getFieldCount()];
    for (int i = 0; i < views.length; i++) {
      if (projection.batchIndex(i) < 0) {
        PartitionView key = new PartitionView(projection.output().get(i));
        partitionKeys.add(key);
        views[i] = key;
      } else {
        Vector vector = batch.column(projection.batchIndex(i));
        views[i] = VectorView.of(vector, declared.getTypeAt(i), zone);
        if (!declared.getTypeAt(i).isNullable()) {
          declaredNotNull.add(vector);
        }
      }
    }
    row = new ColumnarRowData(new VectorizedColumnBatch(views));
  }

  /** Takes the reader's next rows, which belong to {@code partition}. False at the split's end. */
  public boolean refill(ScanReader reader, PartitionSpec partition) {
    if (!reader.next(batch)) {
      return false;
    }
    partitionKeys.forEach(key -> key.moveTo(partition));
    for (Vector vector : declaredNotNull) {
      // Flink would skip its own check, and read a zero.
      if (vector.nullCount() > 0) {
        throw new BadValueException(
            vector.path(),
            vector.type(),
            "NULL",
            "the Flink table declares the column NOT NULL, or part of its key");
      }
    }
    return true;
  }

  public Projection projection() {
    return projection;
  }

  public int size() {
    return batch.rowCount();
  }

  public RowData row(int index) {
    row.setRowId(index);
    // An operator that was given the row before may have changed its kind.
    row.setRowKind(RowKind.INSERT);
    return row;
  }

  /** As {@link Batch#fingerprint}. */
  public long fingerprint(int index) {
    return batch.fingerprint(index);
  }
}
