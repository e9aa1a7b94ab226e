package io.maxcompute.connector.spark.read;

import io.maxcompute.connector.common.batch.Batch;
import io.maxcompute.connector.common.http.TransferStats;
import io.maxcompute.connector.common.read.Projection;
import io.maxcompute.connector.common.read.RangeReader;
import io.maxcompute.connector.common.read.ReadSplit;
import io.maxcompute.connector.common.service.MaxCompute;
import io.maxcompute.connector.spark.convert.BatchVector;
import io.maxcompute.connector.spark.convert.PartitionRows;
import io.maxcompute.connector.spark.runtime.TransferMetrics;
import java.util.Iterator;
import java.util.List;
import org.apache.spark.sql.connector.metric.CustomTaskMetric;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.execution.vectorized.ConstantColumnVector;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Reads a task's splits into one batch, which Spark sees through the same vectors throughout. */
final class BatchReader implements PartitionReader<ColumnarBatch> {
  private final TransferStats stats;
  private final Projection projection;
  private final Iterator<ReadSplit> splits;
  private final RangeReader reader;
  private final Batch decoded;
  private final ColumnarBatch shown;
  private long rows;

  BatchReader(
      MaxCompute service, StructType schema, Projection projection, List<ReadSplit> splits) {
    this.stats = service.stats();
    this.projection = projection;
    this.splits = splits.iterator();
    reader = new RangeReader(service, projection.download());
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
    shown = new ColumnarBatch(vectors);
  }

  @Override
  public boolean next() {
    while (!reader.next(decoded)) {
      if (!splits.hasNext()) {
        return false;
      }
      open(splits.next());
    }
    rows += decoded.rowCount();
    shown.setNumRows(decoded.rowCount());
    return true;
  }

  private void open(ReadSplit split) {
    reader.open(split);
    for (int i = 0; i < shown.numCols(); i++) {
      if (shown.column(i) instanceof ConstantColumnVector vector) {
        PartitionRows.fill(vector, split.partition(), projection.output().get(i));
      }
    }
  }

  @Override
  public ColumnarBatch get() {
    return shown;
  }

  @Override
  public CustomTaskMetric[] currentMetricsValues() {
    return TransferMetrics.values(projection.download().isEmpty() ? 0 : rows, stats);
  }

  @Override
  public void close() {
    reader.close();
  }
}
