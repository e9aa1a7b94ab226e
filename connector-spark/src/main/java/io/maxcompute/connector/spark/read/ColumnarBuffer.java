package io.maxcompute.connector.spark.read;

import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.read.Projection;
import io.maxcompute.connector.common.read.ScanReader;
import io.maxcompute.connector.common.table.PartitionSpec;
import io.maxcompute.connector.spark.convert.BatchVector;
import io.maxcompute.connector.spark.convert.PartitionRows;
import org.apache.spark.sql.execution.vectorized.ConstantColumnVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** One reusable batch, and the vectors through which Spark sees it and its partition's values. */
final class ColumnarBuffer {
  private final Projection projection;
  private final Batch decoded;
  private final ColumnarBatch columns;

  ColumnarBuffer(StructType schema, Projection projection) {
    this.projection = projection;
    decoded = new Batch(projection.download());
    ColumnVector[] vectors = new ColumnVector[schema.size()];
    for (int i = 0; i < vectors.length; i++) {
      DataType type = schema.fields()[i].dataType();
      int source = projection.batchIndex(i);
      vectors[i] =
          source < 0
              ? new ConstantColumnVector(0, type)
              : new BatchVector(type, decoded.column(source));
    }
    columns = new ColumnarBatch(vectors);
  }

  /** Takes the reader's next rows, which belong to {@code partition}. False at the split's end. */
  boolean refill(ScanReader reader, PartitionSpec partition) {
    if (!reader.next(decoded)) {
      return false;
    }
    columns.setNumRows(decoded.rowCount());
    for (int i = 0; i < columns.numCols(); i++) {
      if (columns.column(i) instanceof ConstantColumnVector vector) {
        PartitionRows.fill(vector, partition, projection.output().get(i));
      }
    }
    return true;
  }

  ColumnarBatch columns() {
    return columns;
  }
}
